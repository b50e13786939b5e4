"""A plan's fields.

A *moment* is a string: a bare date when all-day, otherwise ISO 8601 in UTC. An all-day end is
the day after the last, as in iCalendar.
"""

from datetime import UTC, date, datetime, tzinfo
from typing import Any, Literal

from msgspec import Struct

Status = Literal["confirmed", "tentative", "cancelled", "declined"]
Fields = dict[str, Any]

FIELDS = ("title", "start", "end", "location", "people", "status", "recurrence", "zone", "free")
OCCURRENCE_FIELDS = ("title", "start", "end", "location", "people", "status", "free")
SERIES = ""
"""The scope of a value that holds for the whole event, where an occurrence would have its key."""


class Plan(Struct, frozen=True):
    title: str
    start: str
    zone: str
    """The IANA zone in which it takes place, and whose wall clock the recurrence follows."""
    end: str | None = None
    location: str | None = None
    people: list[str] = []
    status: Status = "confirmed"
    recurrence: str | None = None
    overrides: dict[str, Fields] = {}
    """Occurrence key to the fields in which it differs. One with a `start` always happens."""
    free: bool = False
    """Its calendar says that it takes no time (TRANSP), so it clashes with nothing."""


class Occurrence(Struct, frozen=True):
    key: str
    """`SERIES` for an event that happens once."""
    title: str
    start: str
    end: str | None
    location: str | None
    people: list[str]
    status: Status
    free: bool = False


def own_zone(plan: Plan) -> str | None:
    """None for UTC, which calendars write when they name no zone."""
    return None if plan.zone in ("UTC", "Etc/UTC") else plan.zone


def is_all_day(moment: str) -> bool:
    return len(moment) == len("2027-03-06")


def to_moment(value: date | datetime) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds")
    return value.isoformat()


def to_local(moment: str, zone: tzinfo) -> datetime:
    """The moment on a wall clock. An all-day moment is midnight there."""
    parsed = datetime.fromisoformat(moment)
    return parsed.astimezone(zone) if parsed.tzinfo else parsed.replace(tzinfo=zone)


def to_instant(moment: str, zone: tzinfo) -> float:
    return to_local(moment, zone).timestamp()


def to_iso(moment: str, zone: tzinfo) -> str:
    return moment if is_all_day(moment) else to_local(moment, zone).isoformat()


def shifted_end(start: str, end: str | None, new_start: str) -> str | None:
    """The end that keeps a plan's length when its start moves."""
    if end is None or not is_all_day(start) == is_all_day(end) == is_all_day(new_start):
        return None
    moved = to_local(new_start, UTC) + (to_local(end, UTC) - to_local(start, UTC))
    return to_moment(moved.date() if is_all_day(end) else moved)
