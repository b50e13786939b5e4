"""Checks the values that a writer gives, and puts them in their stored form."""

import re
from datetime import date, datetime
from typing import Any, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from memcal_tui.errors import Refusal
from memcal_tui.memory.items.item_checks import checked_line
from memcal_tui.plans.model import (
    FIELDS,
    OCCURRENCE_FIELDS,
    SERIES,
    Fields,
    Plan,
    Status,
    is_all_day,
    to_local,
    to_moment,
)
from memcal_tui.plans.recurrence import checked_rule, occurrence
from memcal_tui.text import one_line

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_MOST_PEOPLE = 200


def checked(
    given: Fields, plan: Plan | None, scope: str, zone: ZoneInfo, *, onward: bool = False
) -> Fields:
    """`plan` is None for a new event. `zone` is the owner's."""
    allowed = OCCURRENCE_FIELDS if scope and not onward else FIELDS
    if not given or not given.keys() <= set(allowed):
        raise Refusal(f"Set at least one of these, and no other: {', '.join(allowed)}.")
    values = {field: _value(field, value) for field, value in given.items()}
    held = occurrence(plan, scope) if plan else None
    start = values.get("start") or (held.start if held else None)
    if start is None or not (plan or "title" in values):
        raise Refusal("A new event or occurrence needs a start, and a new event a title.")
    if end := values.get("end"):
        if is_all_day(end) != is_all_day(start):
            raise Refusal("Give start and end both as times, or both as dates for all-day.")
        if end < start:
            raise Refusal("The end is before the start. Check both, or leave the end out.")
    own_zone = values.get("zone") or (plan.zone if plan else zone.key)
    if values.get("recurrence"):
        if "start" in given and not is_all_day(start):
            there = datetime.fromisoformat(given["start"].strip()).date()
            here = to_local(start, ZoneInfo(own_zone)).date()
            values["recurrence"] = _in_this_zone(values["recurrence"], there, here)
        values["recurrence"] = checked_rule(values["recurrence"], start, own_zone)
    elif plan and (scope == SERIES or onward) and "recurrence" not in values:
        rule = rule_that_follows(plan, start)
        values |= {"recurrence": rule} if rule else {}
    return values


def _value(field: str, value: Any) -> Any:
    if field == "free":
        return bool(value)
    if field == "people":
        names = [name for name in (one_line(person) for person in value or []) if name]
        if len(names) > _MOST_PEOPLE:
            raise Refusal(f"An event names at most {_MOST_PEOPLE} people. List fewer.")
        return list(dict.fromkeys(names))
    line = checked_line(field, value or "")
    if not line and field in ("title", "start", "status", "zone"):
        raise Refusal(f"The {field} cannot be empty. Give one, or leave it out.")
    if field == "status" and line not in get_args(Status):
        raise Refusal(f"The status is one of: {', '.join(get_args(Status))}.")
    if field == "zone":
        return _zone(line)
    return checked_moment(field, line) if line and field in ("start", "end") else line or None


def checked_moment(field: str, text: str) -> str:
    try:
        parsed = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if 1900 <= parsed.year <= 2200 and getattr(parsed, "tzinfo", True):
            return to_moment(parsed)
    except ValueError:
        pass
    raise Refusal(
        f"The {field} '{one_line(text, 40)}' is not usable. Give ISO 8601 with an offset, such as "
        "2027-03-07T20:00:00-05:00, or a bare date for all-day, between 1900 and 2200."
    )


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(
            f"The zone '{one_line(name, 40)}' is unknown. Give an IANA name such as Europe/London."
        ) from None


def _in_this_zone(rule: str, there: date, here: date) -> str:
    """A weekly rule that fits the start as it was given, where that is another date here."""
    days = re.search(r"(?<=BYDAY=)[A-Z,]+", rule.upper())
    named = days[0].split(",") if days and "WEEKLY" in rule.upper() else []
    if _WEEKDAYS[there.weekday()] not in named or _WEEKDAYS[here.weekday()] in named:
        return rule
    shift = (here - there).days
    moved = (_WEEKDAYS[(n + shift) % 7] for n, name in enumerate(_WEEKDAYS) if name in named)
    return re.sub(r"(?<=BYDAY=)[A-Z,]+", ",".join(moved), rule.upper())


def rule_that_follows(plan: Plan, start: str) -> str | None:
    """Moving a weekly series to another weekday moves its rule too."""
    zone = ZoneInfo(plan.zone)
    old, new = (f"BYDAY={_WEEKDAYS[to_local(at, zone).weekday()]}" for at in (plan.start, start))
    parts = (plan.recurrence or "").split(";")
    if old == new or "FREQ=WEEKLY" not in parts or old not in parts:
        return None
    return ";".join(new if part == old else part for part in parts)
