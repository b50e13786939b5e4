"""Finds occurrences that overlap."""

from collections.abc import Iterable
from typing import NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY
from memcal_tui.ids import event_id
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.event_listing import touching
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import Occurrence, is_all_day
from memcal_tui.store.database import Database

MOST_CLASHES = 20
"""Named for one occurrence, so that a thousand entries at one hour cost no million pairs."""
_WITHOUT_AN_END = 30 * 60
_JOINED_WITHIN = 7 * DAY


class BusySpan(NamedTuple):
    start: float
    end: float
    event_id: int
    key: str


def busy_span(event_id: int, one: Occurrence, zone: ZoneInfo) -> BusySpan | None:
    """None if it leaves the owner free. So does a stay of a day or more, as an all-day one does."""
    if one.free or is_all_day(one.start) or one.status in ("cancelled", "declined"):
        return None
    start, end = recurrence.span(one, zone)
    if end - start >= DAY:
        return None
    return BusySpan(start, end if one.end else start + _WITHOUT_AN_END, event_id, one.key)


def clashing(
    pairs: Iterable[tuple[Event, Occurrence]], zone: ZoneInfo
) -> dict[tuple[int, str], list[str]]:
    """By event id and occurrence key, the public ids of those that it overlaps."""
    spans = (busy_span(event.id, one, zone) for event, one in pairs)
    return overlapping(span for span in spans if span)


def with_any(
    db: Database, pairs: Iterable[tuple[Event, Occurrence]], zone: ZoneInfo
) -> dict[tuple[int, str], list[str]]:
    """As `clashing`, but against every stored event, whether or not it is among `pairs`."""
    stretches: list[list[float]] = []
    for span in sorted(filter(None, (busy_span(event.id, one, zone) for event, one in pairs))):
        if stretches and span.start < stretches[-1][1] + _JOINED_WITHIN:
            stretches[-1][1] = max(stretches[-1][1], span.end)
        else:
            stretches.append([span.start, span.end])
    found: dict[tuple[int, str], list[str]] = {}
    for first, finish in stretches:
        begin = first - _WITHOUT_AN_END
        near = (
            (event, one)
            for event in touching(db, begin, finish)
            for one in recurrence.occurrences(event.plan, begin, finish, zone)
        )
        found |= clashing(near, zone)
    return found


def overlapping(spans: Iterable[BusySpan]) -> dict[tuple[int, str], list[str]]:
    found: dict[tuple[int, str], list[str]] = {}
    running: list[tuple[float, int, str, list[str]]] = []
    """Of each span that may still be met: its end, event, public id and those that it has met."""
    for start, end, item_id, key in sorted(spans):
        running = [other for other in running if other[0] > start]
        public_id, met = event_id(item_id, key), found.setdefault((item_id, key), [])
        for _, other_id, other_public_id, met_by_other in running:
            if other_id != item_id:
                if len(met) < MOST_CLASHES:
                    met.append(other_public_id)
                if len(met_by_other) < MOST_CLASHES:
                    met_by_other.append(public_id)
        running.append((end, item_id, public_id, met))
        if len(running) > MOST_CLASHES:
            running.remove(min(running, key=lambda other: other[0]))
    return {occurrence: met for occurrence, met in found.items() if met}
