"""Finds the IANA zone that a calendar means by a TZID."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from itertools import islice, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from tzlocal.windows_tz import win_tz

from memcal_tui.sources.files.content_lines import Component
from memcal_tui.text import one_line

_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?(?:\d\d)?")
# Of several zones with the same clock, these are the names that most people know.
FAMILIAR = (
    *("UTC", "America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Australia/Sydney", "Asia/Tokyo"),
)
# Labels that are neither a Windows name, with or without its "Standard Time", nor a city.
_LABELS = {
    "America/New_York": "et|edt|east coast|heure de l'est|hora del este",
    "America/Chicago": "ct|cdt|heure du centre",
    "America/Denver": "mt|mdt",
    "America/Los_Angeles": "pt|pst|pdt|heure du pacifique|hora del pacífico",
    "America/Anchorage": "alaska|akst|akdt",
    "America/Phoenix": "arizona",
    "America/Sao_Paulo": "brasilia|brasília|brt|horário de brasília",
    "Pacific/Honolulu": "hawaii",
    "Europe/London": "british|uk|edinburgh",
    "Europe/Berlin": "cest|mez|mesz|bern|mitteleuropäische zeit|mitteleuropäische sommerzeit"
    "|westeuropäische normalzeit|heure d'europe centrale|hora de europa central",
    "Europe/Lisbon": "western european|west",
    "Europe/Athens": "eastern european|eest",
    "Europe/Moscow": "msk|st. petersburg",
    "Asia/Kolkata": "chennai|mumbai|new delhi",
    "Asia/Shanghai": "beijing|北京时间",
    "Asia/Tokyo": "jst|osaka|sapporo|日本標準時",
    "Asia/Seoul": "kst",
    "Australia/Sydney": "australian eastern|aedt|aest",
    "Australia/Perth": "australian western|awst",
    "Pacific/Auckland": "wellington|nzst|nzdt",
    "UTC": "coordinated universal|greenwich mean|z",
}
_OFFSET_LABEL = re.compile(r"\((?:UTC|GMT)[^)]*\)|^(?:UTC|GMT) ?[+-][\d:.]+ ")
_LABEL_ENDING = re.compile(
    r"(?: (?:standard|daylight|summer|savings?))*(?: time)?(?: zone)?"
    r"(?: (?:\(|- )(?:us|usa|u\.s\.) ?(?:&|and|/) ?canada\)?| \([a-z]{2,4}\))?$"
)
# By then, both a definition and the zone database have settled into their last rules.
_SETTLED_YEAR = 2036
_YEARLY_CHANGE = re.compile(r"(?=.*FREQ=YEARLY)(?!.*BY(SETPOS|(HOUR|MINUTE|SECOND)=\d+,))")


class _Observance(NamedTuple):
    starts: tuple[str, ...]
    rule: str
    before: timedelta
    after: timedelta


_Definition = tuple[_Observance, ...]


class Zones:
    """The zones of one calendar."""

    def __init__(self, calendar: Component, owner: ZoneInfo) -> None:
        self._defined = {
            zone.text("TZID").strip('"'): zone
            for zone in calendar.children
            if zone.name == "VTIMEZONE"
        }
        self.floating = _named(calendar.text("X-WR-TIMEZONE")) or owner

    def find(self, tzid: str, wall: datetime) -> tzinfo:
        """An IANA zone or, when none keeps the clock that is defined, the offset at `wall`."""
        if zone := _named(tzid):
            return zone
        if defined := self._defined.get(tzid) or self._defined.get(tzid.replace("\\", "")):
            if zone := _named(defined.text("X-LIC-LOCATION")):
                return zone
            if definition := tuple(_observance(rule) for rule in defined.children):
                return _matching(definition, tzid, wall.year) or timezone(_at(definition, wall))
        if guessed := _guessed(tzid, wall):
            return guessed
        raise ValueError(f"its time zone '{one_line(tzid, 60)}' is unknown and not defined")


@lru_cache(maxsize=256)
def _named(tzid: str) -> ZoneInfo | None:
    """By a name that means one zone. `EST` does not: some define it with summer time."""
    if tzid in ("UTC", "Etc/UTC", "tzone://Microsoft/Utc"):
        return ZoneInfo("UTC")
    if tzid in win_tz:
        return ZoneInfo(win_tz[tzid])
    # Some prefix their own name, as in /mozilla.org/20050126_1/Europe/Paris.
    parts = tzid.replace(" ", "_").split("/")
    for name in ("/".join(parts[-length:]) for length in (3, 2) if len(parts) > 1):
        if known := _zone_names().get(name.lower()):
            return ZoneInfo(known)
    return None


def _guessed(tzid: str, wall: datetime) -> tzinfo | None:
    """By an abbreviation in the zone database, a label that people use, or a bare offset."""
    if known := _zone_names().get(tzid.lower()):
        return ZoneInfo(known)
    if bare := re.fullmatch(r"(?:UTC|GMT) ?([+-][\d:]+)", tzid):
        offset = _offset(bare[1])
        fixed = _Observance(("19700101",), "", offset, offset)
        return _matching((fixed,), "", wall.year) or timezone(offset)
    return _labelled(tzid)


@lru_cache(maxsize=256)
def _labelled(tzid: str) -> ZoneInfo | None:
    """Only a whole label counts: "AUS Eastern Time" is not "Eastern Time"."""
    label = " ".join(_OFFSET_LABEL.sub("", tzid.replace("\\", "")).lower().split())
    if zone := _labels().get(_LABEL_ENDING.sub("", label, count=1)):
        return ZoneInfo(zone)
    # A slash is a zone's own name, and that was unknown.
    places = [] if "/" in label and label == tzid.lower() else re.split(r",|/| - ", label)
    for place in (_LABEL_ENDING.sub("", part.strip(), count=1) for part in places):
        if zone := next(iter(_cities(place)), None) or _labels().get(place):
            return ZoneInfo(zone)
    return None


@cache
def _labels() -> dict[str, str]:
    windows = {name.lower().removesuffix(" standard time"): zone for name, zone in win_tz.items()}
    return windows | {label: zone for zone, known in _LABELS.items() for label in known.split("|")}


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones())}


def _cities(label: str) -> list[str]:
    named = {part.strip().replace(" ", "_") for part in re.split(r"[,/)]", label.lower())}
    return [
        name for key, name in _zone_names().items() if "/" in key and key.split("/")[-1] in named
    ]


def _observance(part: Component) -> _Observance:
    starts = ",".join(line.value for line in part.all("DTSTART") + part.all("RDATE"))
    after = _offset(part.text("TZOFFSETTO"))
    before = _offset(part.text("TZOFFSETFROM")) if part.first("TZOFFSETFROM") else after
    return _Observance(tuple(starts.split(",")), part.text("RRULE").upper(), before, after)


def _offset(text: str) -> timedelta:
    if not (found := _OFFSET.fullmatch(text)):
        raise ValueError(f"its time zone has the offset '{one_line(text, 20)}'")
    return int(found[1] + "1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))


@lru_cache(maxsize=256)
def _changes(definition: _Definition) -> list[tuple[datetime, _Observance]]:
    """Each change of the clock, as a wall time before it, in order."""
    return sorted({(at, observance) for observance in definition for at in _onsets(observance)})


def _onsets(observance: _Observance) -> Iterator[datetime]:
    from dateutil.rrule import rrulestr

    starts = [datetime.fromisoformat(start).replace(tzinfo=None) for start in observance.starts]
    yield from starts
    if observance.rule:
        if not _YEARLY_CHANGE.match(observance.rule):
            raise ValueError("its time zone does not change yearly")
        # Outlook starts every rule in 1601.
        first = starts[0] if starts[0].year > 1970 else starts[0].replace(1970, 1, 1)
        onsets = rrulestr(observance.rule, dtstart=first, ignoretz=True)
        yield from takewhile(lambda at: at.year <= 2100, islice(onsets, 200))


def _at(definition: _Definition, wall: datetime) -> timedelta:
    changes = _changes(definition)
    return next(
        (observance.after for at, observance in reversed(changes) if at <= wall),
        changes[0][1].before,
    )


@lru_cache(maxsize=256)
def _matching(definition: _Definition, label: str, year: int) -> ZoneInfo | None:
    """A zone with the same clock in that year, and if possible from then on."""

    def probes(year: int) -> list[tuple[datetime, timedelta]]:
        walls = [
            datetime(year, month, 15, tzinfo=UTC).replace(tzinfo=None) for month in range(1, 13)
        ]
        changes = [at for at, _ in _changes(definition) if at.year == year]
        walls += [at + timedelta(hours=hours) for at in changes for hours in (-4, 4)]
        return [(wall, _at(definition, wall)) for wall in walls]

    then, settled = probes(year), probes(max(year, _SETTLED_YEAR))
    names = (*_cities(label), *FAMILIAR, *sorted(set(win_tz.values())))
    for wanted in (then + settled, then, settled):
        for zone in map(ZoneInfo, names):
            if all(zone.utcoffset(wall) == offset for wall, offset in wanted):
                return zone
    return None
