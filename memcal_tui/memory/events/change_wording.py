"""The old and new values of a change in words, with times on the plan's own clock."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from memcal_tui.clock import Clock
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_history import Difference, LogEntry
from memcal_tui.memory.events.field_wording import field_value
from memcal_tui.plans import wording
from memcal_tui.plans.model import is_all_day, to_moment
from memcal_tui.store.database import Database

_NO_ZONE = (None, "UTC", "Etc/UTC")


class Worded(NamedTuple):
    difference: Difference
    old: str
    new: str


def zone_of(db: Database, entry: LogEntry) -> str | None:
    event = events.find(db, entry.event) if entry.event else None
    return event.plan.zone if event else None


def worded(clock: Clock, differences: Sequence[Difference], zone: str | None) -> list[Worded]:
    """`zone` is the plan's. A plan's first zone is left out, since its times show it."""
    zones = next(((d.old, d.new) for d in differences if d.field == "zone"), (zone, zone))
    return [
        Worded(
            difference,
            _value(clock, difference.field, difference.old, zones[0]),
            _value(clock, difference.field, difference.new, zones[1]),
        )
        for difference in differences
        if difference.field != "zone" or difference.old not in _NO_ZONE
    ]


def _value(clock: Clock, field: str, value: object, zone: str | None) -> str:
    if field == "end" and isinstance(value, str) and is_all_day(value):
        # It is stored as the day after the last.
        value = to_moment(date.fromisoformat(value) - timedelta(days=1))
    if field in ("start", "end") and isinstance(value, str) and zone not in _NO_ZONE:
        return wording.when(value, None, clock.zone, clock.today().year, zone)
    return field_value(field, value, clock)
