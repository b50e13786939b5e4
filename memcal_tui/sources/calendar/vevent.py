"""Reads the values of one VEVENT. Anything that cannot be read raises `ValueError`."""

import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from memcal_tui import limits
from memcal_tui.plans.model import Fields, Status, to_moment
from memcal_tui.sources.calendar.zones import Zones
from memcal_tui.sources.files.content_lines import ALL_DAY_MARKS, Component, Line
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import ABSENT, Guest, Revision
from memcal_tui.text import one_line

UNTITLED = "Untitled"
_DURATION = re.compile(r"\+?P(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_TIME = re.compile(r"\d{4}-?\d\d-?\d\d(T\d\d:?\d\d(:?\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?|Z)?")
_YEARS = range(2, 9990)
_ANSWERS: dict[str, Status] = {
    "NEEDS-ACTION": "tentative",
    "TENTATIVE": "tentative",
    "DECLINED": "declined",
    "DELEGATED": "declined",
}
_BUSY_STATUS = "X-MICROSOFT-CDO-BUSYSTATUS"
_UTC = ZoneInfo("UTC")
# Outlook keeps a cancelled meeting as confirmed, and says so only in its title.
_CANCELLED_TITLE = re.compile(
    r"(?:cancell?ed(?: event)?|abgesagt|storniert|annulée?|cancelad[oa]|cancel·lat|annullat[oa]"
    r"|geannuleerd|inställ[dt]|avboka[dt]|aflyst|annulleret|avlyst|peruutettu|anulowan[eoy]"
    r"|odwołan[eo]|zrušen[oé]|lemondva|anulat|[iİ]ptal edildi|ακυρώθηκε|отменено|скасовано"
    r"|キャンセル(?:済み)?|已取消|취소됨)\s?[:：]\s*(?=\S)",
    re.IGNORECASE,
)


class EventReader:
    """Reads the VEVENTs of one VCALENDAR, as its owner sees them."""

    def __init__(self, calendar: Component, options: ReadOptions) -> None:
        self.zones = Zones(calendar, options.zone)
        self.method = calendar.text("METHOD").upper()
        self._me = options.me
        self._from_outlook = "MIMEDIR" in calendar.text("PRODID")

    def time(self, line: Line, value: str = "", floating: ZoneInfo | None = None) -> date:
        """A date, or a datetime in its own zone. `value` picks one from the line's list."""
        value = (value or line.value).strip().upper()
        try:
            if not _TIME.fullmatch(value) or int(value[:4]) not in _YEARS:
                raise ValueError
            if "T" not in value:
                return date.fromisoformat(value.removesuffix("Z"))
            parsed = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError(f"'{one_line(value, 40)}' is not a date or time") from None
        if parsed.tzinfo:
            return parsed.astimezone(_UTC)
        tzid = line.parameter("TZID")
        zone = self.zones.find(tzid, parsed) if tzid else floating or self.zones.floating
        return parsed.replace(tzinfo=zone)

    def start(self, event: Component) -> date:
        if not (line := event.first("DTSTART") or event.first("RECURRENCE-ID")):
            raise ValueError("it has no start")
        start = self.time(line)
        # Outlook writes an all-day entry as midnight to midnight, with a mark of its own.
        marked = any(event.text(mark).upper() in ("TRUE", "1") for mark in ALL_DAY_MARKS)
        dated = "T000000" in line.value and line.parameter("VALUE").upper() == "DATE"
        return day_of(start) if marked or dated else start

    def fields(self, event: Component, start: date) -> Fields:
        return {
            "title": _title(event),
            "start": to_moment(start),
            "end": self._end(event, start),
            "location": _place(event.text("LOCATION")),
            "people": self._people(event),
            "status": self._status(event),
            "free": isinstance(start, datetime) and _is_free(event),
        }

    def changed_fields(self, event: Component) -> Fields:
        """What an occurrence states for itself. The rest is as in its series."""
        fields = self.fields(event, self.start(event))
        if "SUMMARY" not in event.lines:
            del fields["title"]
        # Most write the occurrence out in full, so that no place means none. Outlook leaves out
        # all that has not changed.
        if "LOCATION" not in event.lines and (self._from_outlook or "title" not in fields):
            del fields["location"]
        if "DTEND" not in event.lines and "DURATION" not in event.lines:
            del fields["end"]
        if "TRANSP" not in event.lines and _BUSY_STATUS not in event.lines:
            del fields["free"]
        if "ATTENDEE" not in event.lines:
            del fields["people"]
            if fields["status"] == "confirmed" and "STATUS" not in event.lines:
                del fields["status"]
        return fields

    def revision(self, event: Component) -> Revision:
        sequence = event.text("SEQUENCE")[:10]
        sequence_number = int(sequence) if sequence.isdecimal() else 0
        stamped_at = _stamp(event, "DTSTAMP")
        # An invitation is stamped when its organizer sends it, and an export when it is made.
        never_revised = sequence_number == 0 and self.method in ("", "PUBLISH")
        created_at = _stamp(event, "CREATED") if never_revised else None
        return Revision(
            sequence_number, _stamp(event, "LAST-MODIFIED") or created_at or stamped_at, stamped_at
        )

    def _end(self, event: Component, start: date) -> str | None:
        if line := event.first("DTEND"):
            zone = start.tzinfo if isinstance(start, datetime) else None
            end = self.time(line, floating=zone if isinstance(zone, ZoneInfo) else None)
        elif (length := event.text("DURATION")) and not length.startswith("-"):
            end = after(start, length)
        else:
            return None
        if not isinstance(start, datetime):
            end = day_of(end)
        return to_moment(end) if type(end) is type(start) and end > start else None

    def _people(self, event: Component) -> list[str]:
        """Those who have not declined. Sorted, because servers give them in any order."""
        people: dict[str, str] = {}
        for line in event.all("ORGANIZER") + event.all("ATTENDEE"):
            name, address = _person(line)
            thing = line.parameter("CUTYPE").upper() in ("ROOM", "RESOURCE")
            # Google names a shared calendar as the organizer of its entries.
            if not (thing or self._is_owner(line) or address.endswith("calendar.google.com")):
                key = address if "@" in address else name
                people[key] = name or people.get(key) or address
        for line in event.all("ATTENDEE"):
            if _answer(line) in ABSENT:
                name, address = _person(line)
                people.pop(address if "@" in address else name, None)
        return sorted({one_line(name) for name in people.values()} - {""})

    def _status(self, event: Component) -> Status:
        stated = event.text("STATUS").upper()
        called_off = self.method == "CANCEL" or _CANCELLED_TITLE.match(event.text("SUMMARY"))
        if called_off or stated in ("CANCELLED", "CANCELED"):
            return "cancelled"
        answer = ""
        if not any(map(self._is_owner, event.all("ORGANIZER"))):
            mine = next(filter(self._is_owner, event.all("ATTENDEE")), None)
            answer = mine.parameter("PARTSTAT").upper() if mine else ""
            if not answer and self.method == "REQUEST":
                answer = "NEEDS-ACTION"
        return _ANSWERS.get(answer) or ("tentative" if stated == "TENTATIVE" else "confirmed")

    def is_owner_address(self, address: str) -> bool:
        return address in self._me

    def _is_owner(self, line: Line) -> bool:
        return bool(self._me) and any(name.casefold() in self._me for name in _person(line))


def organizers(event: Component) -> list[str]:
    """The organizer's address, then the others that it goes by or that act for it (SENT-BY)."""
    if not (line := event.first("ORGANIZER")):
        return []
    given = line.value, line.parameter("EMAIL"), line.parameter("SENT-BY")
    return [address.lower().removeprefix("mailto:") for address in given if "@" in address]


def guests(event: Component) -> dict[str, Guest]:
    """By address."""
    organizer = dict(_person(line)[::-1] for line in event.all("ORGANIZER"))
    return {
        address: Guest(one_line(name or organizer.get(address) or address), _answer(line))
        for line in event.all("ATTENDEE")
        for name, address in [_person(line)]
        if address
    }


def _answer(line: Line) -> str:
    answer = line.parameter("PARTSTAT").lower()
    return answer if answer in ("accepted", "tentative", *ABSENT) else ""


def _stamp(event: Component, name: str) -> float | None:
    if not (text := event.text(name)):
        return None
    try:
        stamp = datetime.fromisoformat(text)
    except ValueError:
        return None
    return stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp() if stamp.year > 1970 else None


def _is_free(event: Component) -> bool:
    """In an Outlook invitation the busy status is the guest's, so TRANSP comes first."""
    return (event.text("TRANSP") or event.text(_BUSY_STATUS)).upper() in ("TRANSPARENT", "FREE")


def _title(event: Component) -> str:
    title = event.text("SUMMARY")
    if prefix := _CANCELLED_TITLE.match(title):
        title = title[prefix.end() :]
    return one_line(title, limits.FIELD_CHARS) or UNTITLED


def after(start: date, duration: str) -> date:
    """Days follow the wall clock and hours do not (RFC 5545, 3.3.6)."""
    if not (found := _DURATION.fullmatch(duration.upper())):
        raise ValueError(f"'{one_line(duration, 40)}' is not a duration")
    weeks, days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
    end = start + timedelta(weeks=weeks, days=days)
    exact = end.astimezone(_UTC) if isinstance(end, datetime) else end
    end = exact + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    if end.year not in _YEARS:
        raise ValueError("it lasts for thousands of years")
    return end


def day_of(value: date) -> date:
    """The day meant where a date belongs. A time in UTC there is some zone's midnight."""
    if not isinstance(value, datetime):
        return value
    if value.tzinfo is not _UTC:
        return value.date()
    if value.second == 59:
        return day_of(value + timedelta(seconds=1)) - timedelta(days=1)
    return (value + timedelta(hours=13)).date()


def _place(text: str) -> str | None:
    """Apple writes an address on several lines."""
    parts = (part.strip(" ,") for part in text.splitlines())
    return one_line(", ".join(filter(None, parts)), limits.FIELD_CHARS) or None


def _person(line: Line) -> tuple[str, str]:
    """Name and address. iCloud's value is a path, with the address beside it."""
    value = line.value.lower()
    plain = value.removeprefix("mailto:") if "@" in value else line.parameter("EMAIL").lower()
    name = line.parameter("CN").replace("^'", '"').replace("^n", " ").replace("\\,", ",")
    return name, plain
