"""Writes plans as iCalendar. No entry has an organizer or attendees, so nobody is invited."""

import re
from collections.abc import Iterable
from copy import deepcopy
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from zoneinfo import ZoneInfo

import icalendar
from msgspec.structs import replace

from memcal_tui.memory.events.calendar.own_calendar import is_off
from memcal_tui.plans.model import SERIES, Occurrence, Plan, is_all_day, to_local
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.sources.calendar.calendar_reader import OWN_UID_ENDING
from memcal_tui.store.database import to_json

PRODUCT = "-//memcal-tui//published//EN"
_SEQUENCE_EPOCH = 1_767_225_600
"""SEQUENCE counts seconds from 2026, so that it grows through undo, restore and a phone's edits."""


def digest(value: object) -> str:
    return sha256(to_json(value).encode()).hexdigest()[:16]


def components(name: str, plan: Plan, now: float) -> list[icalendar.Event]:
    """The series, then each occurrence that differs from it."""
    zone, uid = ZoneInfo(plan.zone), name.removesuffix(".ics") + OWN_UID_ENDING
    first = occurrence(plan, SERIES)
    assert first
    found = [series := _vevent(uid, first, zone, now)]
    if plan.recurrence:
        series.add("RRULE", icalendar.vRecur.from_ical(_with_standard_end(plan, zone)))
    for key in plan.overrides:
        one, usual = occurrence(plan, key), occurrence(replace(plan, overrides={}), key)
        if usual and one and is_off(one):
            _add_date(series, "EXDATE", _value(usual.start, zone))
        elif one and not is_off(one):
            slot = _value(usual.start, zone) if usual else _added_slot(plan, key, zone)
            if not usual:
                _add_date(series, "RDATE", slot)
            found.append(_vevent(uid, one, zone, now))
            found[-1].add("RECURRENCE-ID", slot)
    return found


def calendar_text(entries: Iterable[icalendar.Event], headers: dict[str, str] | None = None) -> str:
    calendar = icalendar.Calendar({"PRODID": PRODUCT, "VERSION": "2.0"} | (headers or {}))
    calendar.subcomponents += entries
    calendar.subcomponents[:0] = map(_timezone, sorted(calendar.get_missing_tzids()))
    return str(calendar.to_ical().decode())


@lru_cache(maxsize=64)
def _timezone(tzid: str) -> icalendar.Timezone:
    """Working one out takes longer than all the rest of a pass."""
    return icalendar.Timezone.from_tzid(tzid, first_date=date(2020, 1, 1))


def _vevent(uid: str, one: Occurrence, zone: ZoneInfo, now: float) -> icalendar.Event:
    start = _value(one.start, zone)
    end = _value(one.end, zone) if one.end and one.end != one.start else None
    properties = {
        "UID": uid,
        "DTSTAMP": datetime.fromtimestamp(int(now), UTC),
        "SEQUENCE": max(int(now) - _SEQUENCE_EPOCH, 1),
        "SUMMARY": one.title,
        "DTSTART": start,
        "DTEND": end or (is_all_day(one.start) and start + timedelta(days=1)),
        "LOCATION": one.location,
        "STATUS": one.status.upper(),
        "TRANSP": "TRANSPARENT" if one.free else "OPAQUE",
    }
    component = icalendar.Event()
    for name, value in properties.items():
        if value:
            component.add(name, value)
    return component


def _value(moment: str, zone: ZoneInfo) -> date:
    if is_all_day(moment):
        return date.fromisoformat(moment)
    local = to_local(moment, zone)
    # A wall time cannot name the second pass through the hour in which clocks go back.
    return local.astimezone(UTC) if local.fold else local


def _add_date(series: icalendar.Event, name: str, slot: date) -> None:
    series.add(name, [slot], parameters={} if isinstance(slot, datetime) else {"VALUE": "DATE"})


def _added_slot(plan: Plan, key: str, zone: ZoneInfo) -> date:
    """On the day of its key, wherever it has moved, so that it is read back under that key."""
    if is_all_day(plan.start):
        return date.fromisoformat(key[:10])
    if "T" in key:
        return datetime.fromisoformat(key).replace(tzinfo=zone)
    return datetime.combine(date.fromisoformat(key), to_local(plan.start, zone).time(), zone)


def _with_standard_end(plan: Plan, zone: ZoneInfo) -> str:
    """UNTIL is a date in an all-day series, and a time in UTC in any other (RFC 5545, 3.3.10)."""

    def standard(found: re.Match[str]) -> str:
        last = datetime.fromisoformat(found[0] if "T" in found[0] else f"{found[0]}T235959")
        last = last.replace(year=min(last.year, 9996), tzinfo=last.tzinfo or zone)
        if is_all_day(plan.start):
            return f"{last.astimezone(zone):%Y%m%d}"
        return f"{last.astimezone(UTC):%Y%m%dT%H%M%SZ}"

    return re.sub(r"(?<=UNTIL=)[^;]+", standard, plan.recurrence or "")


def keep_owners_additions(entry: list[icalendar.Event], former: str) -> None:
    """Alarms and notes that were added on the phone outlive an update."""
    try:
        held = icalendar.Calendar.from_ical(former).walk("VEVENT")
    except ValueError:
        return
    for old in (component for component in held if "RECURRENCE-ID" not in component):
        for new in entry:
            new.subcomponents += deepcopy(old.walk("VALARM"))
            new.update({name: old[name] for name in ("DESCRIPTION", "URL") if name in old})
