"""Writes a Graph event as iCalendar, so that it is read by the same rules as its invitation."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from tzlocal.windows_tz import win_tz

from memcal_tui.sources.calendar.zones import FAMILIAR, Zones
from memcal_tui.sources.files.content_lines import Component
from memcal_tui.sources.outlook.graph_events import (
    EmailAddress,
    GraphEntry,
    GraphEvent,
    GraphRecurrence,
    icalendar_identity,
)
from memcal_tui.text import one_line, printable

_ANSWERS = {"accepted": "ACCEPTED", "tentativelyAccepted": "TENTATIVE", "declined": "DECLINED"}
_POSITIONS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", ";": "\\;", ",": "\\,"})
_SHORTEST_MONTH = 28
_UTC = ZoneInfo("UTC")


def zone_of(
    entry: GraphEntry, usual: ZoneInfo, regular_starts: Callable[[], list[datetime]]
) -> ZoneInfo:
    """Outlook does not describe a custom zone. A series' occurrences show which clock it keeps."""
    start, zones = entry.start.instant, Zones(Component("VCALENDAR"), usual)
    repeats_in = entry.recurrence.range.recurrence_time_zone if entry.recurrence else None
    for name in filter(None, (repeats_in, entry.original_start_time_zone)):
        try:
            if isinstance(zone := zones.find(name, start.replace(tzinfo=None)), ZoneInfo):
                return zone
        except ValueError:
            continue
    if entry.is_all_day or not entry.recurrence:
        return _UTC
    starts = [start, *regular_starts()]
    weekdays = {day[:3].title() for day in entry.recurrence.pattern.days_of_week or ()}
    day_of_month = entry.recurrence.pattern.day_of_month
    for zone in map(ZoneInfo, (usual.key, *FAMILIAR, *win_tz.values())):
        local = [instant.astimezone(zone) for instant in starts]
        on_weekday = not weekdays or local[0].ctime()[:3] in weekdays
        on_day = not 0 < day_of_month <= _SHORTEST_MONTH or local[0].day == day_of_month
        if on_weekday and on_day and len({when.time() for when in local}) == 1:
            return zone
    raise ValueError("it repeats in a time zone whose clock matches no known zone")


def as_icalendar(entry: GraphEntry, zone: ZoneInfo, owner: EmailAddress) -> str:
    uid, occurrence = icalendar_identity(entry.global_id or entry.id)
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", f"UID:{_text(uid)}", *_stated(entry, zone, owner)]
    if entry.recurrence:
        lines.append(f"RRULE:{_rule(entry, entry.recurrence, zone)}")
        days = (date.fromisoformat(name[-10:]) for name in entry.cancelled_occurrences or ())
        lines += (f"EXDATE;VALUE=DATE:{day:%Y%m%d}" for day in sorted(days))
    elif occurrence:
        # The owner was invited to this occurrence of a series, and not to the rest.
        slot = datetime.combine(occurrence, _local(entry, entry.start.instant, zone).timetz())
        lines.append(_time("RECURRENCE-ID", entry, slot, zone))
    for exception in sorted(entry.exception_occurrences or (), key=lambda event: event.id):
        if exception.original_start is None:
            raise ValueError("one of its changed occurrences does not say which it is")
        # For all-day ones this is midnight in the mailbox's zone, which the reader allows for.
        slot_line = f"RECURRENCE-ID:{_utc(exception.original_start)}"
        lines += "END:VEVENT", "BEGIN:VEVENT", f"UID:{_text(uid)}", slot_line
        lines += _stated(exception, zone, owner)
    return printable("\n".join([*lines, "END:VEVENT", "END:VCALENDAR", ""]))


def _stated(event: GraphEvent, zone: ZoneInfo, owner: EmailAddress) -> Iterator[str]:
    yield f"SUMMARY:{_text(event.subject)}"
    yield _time("DTSTART", event, event.start.instant, zone)
    if event.end:
        yield _time("DTEND", event, event.end.instant, zone)
    yield f"LOCATION:{_text(event.location.display_name if event.location else '')}"
    yield f"DESCRIPTION:{_text(_notes(event))}"
    yield f"TRANSP:{'TRANSPARENT' if event.show_as in ('free', 'workingElsewhere') else 'OPAQUE'}"
    is_guest = bool(event.attendees) and not event.is_organizer
    pencilled = event.show_as == "tentative" and not is_guest
    status = "CANCELLED" if event.is_cancelled else "TENTATIVE" if pencilled else "CONFIRMED"
    yield f"STATUS:{status}"
    if event.last_modified_date_time:
        yield f"LAST-MODIFIED:{_utc(event.last_modified_date_time)}"
    if event.attendees and event.organizer and event.organizer.email_address:
        yield _person("ORGANIZER", event.organizer.email_address)
    if is_guest:
        # First, since the list's own line for the owner can be out of date, or a group's.
        answer = (event.response_status and event.response_status.response) or ""
        yield _person(f"ATTENDEE;PARTSTAT={_ANSWERS.get(answer, 'NEEDS-ACTION')}", owner)
    for guest in event.attendees or ():
        who = guest.email_address
        if who and not (is_guest and (who.address or "").lower() == (owner.address or "").lower()):
            answer = _ANSWERS.get((guest.status and guest.status.response) or "", "NEEDS-ACTION")
            kind = "RESOURCE" if guest.type == "resource" else "INDIVIDUAL"
            yield _person(f"ATTENDEE;CUTYPE={kind};PARTSTAT={answer}", who)


def _rule(entry: GraphEntry, recurrence: GraphRecurrence, zone: ZoneInfo) -> str:
    pattern, span = recurrence.pattern, recurrence.range
    frequency = pattern.type.removeprefix("absolute").removeprefix("relative").upper()
    days = [_weekday(day) for day in pattern.days_of_week or ()]
    parts: dict[str, object] = {"FREQ": frequency, "INTERVAL": pattern.interval}
    if frequency == "YEARLY":
        parts["BYMONTH"] = pattern.month
    if frequency == "WEEKLY":
        parts |= {"BYDAY": ",".join(days), "WKST": _weekday(pattern.first_day_of_week or "sunday")}
    elif pattern.type.startswith("relative"):
        position = _POSITIONS[pattern.index or "first"]
        several = {"BYDAY": ",".join(days), "BYSETPOS": position}
        parts |= {"BYDAY": f"{position}{days[0]}"} if len(days) == 1 else several
    elif pattern.type.startswith("absolute"):
        parts |= _month_day(pattern.day_of_month, pattern.month if frequency == "YEARLY" else 0)
    if span.type == "numbered":
        parts["COUNT"] = span.number_of_occurrences
    elif span.type == "endDate" and (end := date.fromisoformat(span.end_date or "")) < date.max:
        last = datetime.combine(end, _local(entry, entry.start.instant, zone).timetz())
        parts["UNTIL"] = f"{last:%Y%m%d}" if entry.is_all_day else _utc(last)
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _month_day(day: int, only_month: int) -> dict[str, object]:
    """In a month that lacks the day, Outlook takes its last. iCalendar would skip the month."""
    if day <= _SHORTEST_MONTH or only_month not in (0, 2):
        return {"BYMONTHDAY": day}
    if day == 31:
        return {"BYMONTHDAY": -1}
    return {"BYMONTHDAY": ",".join(map(str, range(_SHORTEST_MONTH, day + 1))), "BYSETPOS": -1}


def _weekday(name: str) -> str:
    return one_line(name)[:2].upper()


def _local(event: GraphEvent, instant: datetime, zone: ZoneInfo) -> datetime:
    return instant if event.is_all_day else instant.astimezone(zone)


def _time(name: str, event: GraphEvent, instant: datetime, zone: ZoneInfo) -> str:
    local = _local(event, instant, zone)
    if event.is_all_day:
        return f"{name};VALUE=DATE:{local:%Y%m%d}"
    # A wall time cannot name the second of two equal hours when the clocks go back.
    return (
        f"{name}:{_utc(local)}" if local.fold else f"{name};TZID={zone.key}:{local:%Y%m%dT%H%M%S}"
    )


def _utc(instant: datetime) -> str:
    return f"{instant.replace(tzinfo=instant.tzinfo or UTC).astimezone(UTC):%Y%m%dT%H%M%SZ}"


def _person(head: str, who: EmailAddress) -> str:
    name = one_line(who.name or "").replace('"', "^'")
    return f'{head};CN="{name}":mailto:{one_line(who.address or "")}'


def _notes(event: GraphEvent) -> str:
    content = (event.body and event.body.content) or ""
    if not (content and event.body and event.body.content_type == "html"):
        return content
    from memcal_tui.sources.mail.html import html_text

    return html_text(content, replies=False)


def _text(value: str | None) -> str:
    return "\n".join((value or "").strip().splitlines()).translate(_ESCAPES)
