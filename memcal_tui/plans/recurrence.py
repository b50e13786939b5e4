"""Expands a plan into occurrences, on the wall clock of its own zone, at a bounded cost."""

import re
from calendar import isleap
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from memcal_tui import limits
from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.plans.model import (
    OCCURRENCE_FIELDS,
    SERIES,
    Occurrence,
    Plan,
    is_all_day,
    shifted_end,
    to_instant,
    to_local,
    to_moment,
)
from memcal_tui.text import one_line

FOREVER = 253_000_000_000.0
_PERIOD_DAYS = {"DAILY": 1, "WEEKLY": 7}
_FREQUENCIES = ("HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_MOST_A_DAY = 96
_FURTHEST_DAYS = 1500
"""How far ahead the next occurrence is sought."""
_MOST_SLOTS = limits.OCCURRENCES + 6 * _MOST_A_DAY
"""With the days of margin before a window, so that a listing that is cut shows as too long."""
_CYCLE_DAYS = 146_097
"""The calendar repeats every 400 years."""
_RANGES = {
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}


def occurrence_key(rule: str | None, slot: str, zone: str) -> str:
    """Names an occurrence by its original local date, and time if a day can hold several."""
    local = to_local(slot, ZoneInfo(zone))
    several = rule and not is_all_day(slot) and re.search(r"HOURLY|BY(HOUR|MINUTE)=\d+,", rule)
    return local.strftime("%Y-%m-%dT%H:%M") if several else local.date().isoformat()


def checked_rule(rule: str, start: str, zone: str) -> str:
    """The RRULE in its stored form, or a refusal if it is malformed or past the limits."""
    rule = "".join(rule.split()).upper().removeprefix("RRULE:").strip(";")
    try:
        parts = _parts(rule)
        _check_bounds(parts)
        _until(parts, ZoneInfo(zone))
        first = to_local(start, ZoneInfo(zone)).replace(tzinfo=None)
        # A rule that never matches is searched up to the year 9999. From a late year with the
        # same weekdays and leap years, that search ends soon.
        alike = (first.replace(year=year) for year in range(9940 + first.year % 4, 9968, 4))
        late = next(start for start in alike if start.weekday() == first.weekday())
        if next(_wall_times(parts, late), None) is None:
            raise ValueError("it never happens")
    except (ValueError, KeyError, IndexError, TypeError, OverflowError) as error:
        raise Refusal(
            f"The recurrence '{one_line(rule, 80)}' cannot be used: {error}. "
            "Give an RRULE such as FREQ=WEEKLY;BYDAY=SA."
        ) from error
    return rule


def occurrences(plan: Plan, begin: float, finish: float, viewer: ZoneInfo) -> list[Occurrence]:
    """Those that touch [begin, finish), by start. All-day ones fall in the viewer's zone."""
    if not is_series(plan):
        found = [_occurrence(plan, SERIES, plan.start)]
    else:
        length = to_instant(plan.end, UTC) - to_instant(plan.start, UTC) if plan.end else 0
        slots = _slots(plan, begin - max(length, 0) - 2 * DAY, finish + DAY)
        by_key = {occurrence_key(plan.recurrence, slot, plan.zone): slot for slot in slots}
        for key, override in plan.overrides.items():
            if "start" in override:
                by_key[key] = override["start"]
        found = [_occurrence(plan, key, slot) for key, slot in by_key.items()]
    spans = ((span(one, viewer), one) for one in found)
    inside = [(at, one) for (at, end), one in spans if at < finish and max(end, at + 1) > begin]
    return [one for _, one in sorted(inside, key=lambda pair: pair[0])[: limits.OCCURRENCES]]


def occurrence(plan: Plan, key: str) -> Occurrence | None:
    if key == SERIES:
        return _occurrence(plan, SERIES, plan.start)
    if "start" in plan.overrides.get(key, ()):
        return _occurrence(plan, key, plan.overrides[key]["start"])
    try:
        day = to_instant(key[:10], ZoneInfo(plan.zone))
    except ValueError:
        return None
    for slot in _slots(plan, day - DAY, day + 2 * DAY):
        if occurrence_key(plan.recurrence, slot, plan.zone) == key:
            return _occurrence(plan, key, slot)
    return None


def nearest(plan: Plan, now: float, viewer: ZoneInfo) -> Occurrence:
    """The next occurrence; failing that, the last."""
    if not is_series(plan):
        return _occurrence(plan, SERIES, plan.start)
    # From its first date, or a series that begins in spring would be written out for years.
    moved = (fields["start"] for fields in plan.overrides.values() if "start" in fields)
    first = min(to_instant(start, viewer) for start in (plan.start, *moved))
    for days in (8, 62, 400, _FURTHEST_DAYS):
        finish = min(max(now, first) + days * DAY, now + _FURTHEST_DAYS * DAY)
        if coming := occurrences(plan, now, finish, viewer):
            return coming[0]
    last = min(extent(plan)[1], now)
    past = occurrences(plan, last - 3 * DAY, last + DAY, viewer)
    return past[-1] if past else _occurrence(plan, SERIES, plan.start)


def is_series(plan: Plan) -> bool:
    return bool(plan.recurrence or plan.overrides)


def span(one: Occurrence, viewer: ZoneInfo) -> tuple[float, float]:
    start = to_instant(one.start, viewer)
    end = to_instant(one.end, viewer) if one.end else start
    if is_all_day(one.start) and end <= start:
        end = (to_local(one.start, viewer) + timedelta(days=1)).timestamp()
    return start, max(start, end)


def extent(plan: Plan) -> tuple[float, float]:
    """When the first occurrence starts and the last one ends; `FOREVER` if none is last."""
    zone = ZoneInfo(plan.zone)
    edges = [_occurrence(plan, SERIES, plan.start)]
    edges += [
        _occurrence(plan, key, fields["start"])
        for key, fields in plan.overrides.items()
        if "start" in fields
    ]
    endless = False
    if plan.recurrence:
        parts = _parts(plan.recurrence)
        until = _until(parts, zone)
        if "COUNT" in parts:
            tail = _slots(plan, -FOREVER, FOREVER)
        elif until and until.year < 9000:
            limit = until.replace(tzinfo=zone).timestamp()
            tails = (_slots(plan, limit - days * DAY, limit) for days in (8, 200, _CYCLE_DAYS))
            tail = next(filter(None, tails), ())
        else:
            endless, tail = True, ()
        edges += [
            _occurrence(plan, occurrence_key(plan.recurrence, slot, plan.zone), slot)
            for slot in tail[-1:]
        ]
    starts, ends = zip(*(span(one, zone) for one in edges), strict=True)
    return min(starts), FOREVER if endless else max(ends)


def _occurrence(plan: Plan, key: str, slot: str) -> Occurrence:
    fields = {name: getattr(plan, name) for name in OCCURRENCE_FIELDS}
    override = plan.overrides.get(key, {})
    fields["start"] = start = override.get("start", slot)
    if start != plan.start:
        fields["end"] = shifted_end(plan.start, plan.end, start)
    return Occurrence(key=key, **(fields | override))


def _slots(plan: Plan, begin: float, finish: float) -> tuple[str, ...]:
    if not plan.recurrence:
        return (plan.start,)
    return _rule_slots(plan.recurrence, plan.start, plan.zone, begin // DAY, finish // DAY + 1)


@lru_cache(maxsize=8192)
def _rule_slots(
    rule: str, start: str, zone_name: str, first_day: float, last_day: float
) -> tuple[str, ...]:
    zone, parts = ZoneInfo(zone_name), _parts(rule)
    first = to_local(start, zone).replace(tzinfo=None)
    begin, finish = _wall_day(first_day - 1), _wall_day(last_day + 1)
    finish = min(finish, _until(parts, zone) or finish)
    if "COUNT" in parts:
        finish = min(finish, _last_counted(rule, first))
    series = _series(parts, first, min(begin, finish))
    wanted = (at for at in takewhile(lambda at: at <= finish or at == first, series) if at >= begin)
    return tuple(
        to_moment(at.date() if is_all_day(start) else at.replace(tzinfo=zone))
        for at in islice(wanted, _MOST_SLOTS)
    )


@lru_cache(maxsize=8192)
def _last_counted(rule: str, first: datetime) -> datetime:
    """Counted once, and for one cycle at most: each Monday 29 February would take seconds."""
    parts = _parts(rule)
    near = takewhile(lambda at: (at - first).days <= _CYCLE_DAYS, _series(parts, first, first))
    return max(islice(near, int(parts["COUNT"])))


def _series(parts: dict[str, str], first: datetime, begin: datetime) -> Iterator[datetime]:
    # The start is an occurrence even when the rule would not produce it (RFC 5545, 3.8.5.3).
    yield first
    yield from (at for at in _wall_times(parts, _skip_to(parts, first, begin)) if at > first)


def _wall_day(day: float) -> datetime:
    bounded = timedelta(days=min(max(day, -719_000), 2_932_000))
    return datetime.fromtimestamp(0, UTC).replace(tzinfo=None) + bounded


def _skip_to(parts: dict[str, str], first: datetime, begin: datetime) -> datetime:
    """A later start with the same slots, so that an old series costs no more than a new one."""
    if begin <= first:
        return first
    interval = int(parts.get("INTERVAL", 1))
    if parts["FREQ"] in ("MONTHLY", "YEARLY"):
        years = reversed(range(first.year, begin.year - 1, interval))
        leap_day = (first.month, first.day) == (2, 29)
        year = next((other for other in years if isleap(other) or not leap_day), first.year)
        return first.replace(year=year)
    period = timedelta(days=_PERIOD_DAYS.get(parts["FREQ"], 1) * interval)
    return first + period * max((begin - first) // period - 1, 0)


def _wall_times(parts: dict[str, str], first: datetime) -> Iterator[datetime]:
    from dateutil.rrule import rrulestr

    open_ended = ";".join(
        f"{name}={value}"
        for name, value in parts.items()
        if name not in ("COUNT", "UNTIL") and not name.startswith("X-")
    )
    return iter(rrulestr(open_ended, dtstart=first))


def _parts(rule: str) -> dict[str, str]:
    if not re.fullmatch(r"[A-Z-]+=[\w,+-]+(;[A-Z-]+=[\w,+-]+)*", rule):
        raise ValueError("it is not a list of NAME=VALUE parts")
    return dict(part.split("=", 1) for part in rule.split(";"))


def _check_bounds(parts: dict[str, str]) -> None:
    if parts.get("FREQ") not in _FREQUENCIES:
        raise ValueError(f"FREQ must be one of {', '.join(_FREQUENCIES)}")
    if not 1 <= int(parts.get("COUNT", 1)) <= limits.OCCURRENCES:
        raise ValueError(f"COUNT must be from 1 to {limits.OCCURRENCES:,}")
    if not 1 <= int(parts.get("INTERVAL", 1)) <= 1000:
        raise ValueError("INTERVAL must be from 1 to 1,000")
    for name, (least, most) in _RANGES.items():
        for value in map(int, parts[name].split(",") if name in parts else ()):
            if not least <= value <= most or (least and not value):
                raise ValueError(f"{name} cannot be {value}")
    weeks = 53 if parts["FREQ"] == "YEARLY" and "BYMONTH" not in parts else 5
    if any(int(nth) > weeks for nth in re.findall(r"\d+", parts.get("BYDAY", ""))):
        raise ValueError(f"BYDAY can count at most {weeks} weeks")
    hourly = parts["FREQ"] == "HOURLY"
    hours, minutes, seconds = (
        parts.get(name, "").count(",") + 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND")
    )
    if (24 if hourly else hours) * minutes > _MOST_A_DAY or seconds > 1:
        raise ValueError(f"it repeats more than {_MOST_A_DAY} times a day")
    if "BYSETPOS" in parts and parts["FREQ"] in ("HOURLY", "DAILY"):
        raise ValueError("BYSETPOS needs a weekly, monthly or yearly FREQ")


def _until(parts: dict[str, str], zone: ZoneInfo) -> datetime | None:
    """The last wall time allowed. A bare date includes that whole local day."""
    if "UNTIL" not in parts:
        return None
    text = parts["UNTIL"]
    until = datetime.fromisoformat(text if "T" in text else f"{text}T235959")
    if until.tzinfo and until.year < 9999:
        until = until.astimezone(zone)
    return until.replace(tzinfo=None)
