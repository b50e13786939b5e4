"""Days with their plans, flags and clashes, for the week and the month."""

from datetime import date, timedelta
from itertools import pairwise

import msgspec

from memcal_tui.api.views import plan_view
from memcal_tui.api.views.plan_view import FlagView
from memcal_tui.api.views.review_queue import pending_by_event
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.memory.events import Event, event_listing
from memcal_tui.memory.events.clashes import clashing
from memcal_tui.memory.items import day_window
from memcal_tui.plans.model import Occurrence, is_all_day
from memcal_tui.plans.recurrence import span

_DAY_MINUTES = 24 * 60
_ASSUMED_MINUTES = 60


class DayPlan(msgspec.Struct, frozen=True):
    event: Event
    occurrence: Occurrence
    flag: FlagView
    began: bool
    """It starts on this day."""
    minutes: tuple[int, int] | None
    """Its part of the day on the owner's clock, or None if it takes all of it."""
    clashes: list[str]


def read_days(home: Home, first: date, count: int) -> dict[date, list[DayPlan]]:
    """A plan that lasts several days is under each of them."""
    days, zone = [first + timedelta(days=n) for n in range(count + 1)], home.clock.zone
    edges = [day_window.midnight(day, zone) for day in days]
    with home.db.reading():
        chosen = event_listing.touching(home.db, edges[0], edges[-1])
        flags, pending = counts.by_item(home.db, home.clock.now()), pending_by_event(home)
    pairs = event_listing.occurring(chosen, edges[0], edges[-1], zone)
    clashes = clashing(pairs, zone)
    found: dict[date, list[DayPlan]] = {day: [] for day in days[:-1]}
    for event, one in pairs:
        start, end = span(one, zone)
        flag = plan_view.flag(flags.get(event.id), pending.get(event.id, ()))
        for day, (dawn, midnight) in zip(found, pairwise(edges), strict=True):
            if start < midnight and max(end, start + 1) > dawn:
                minutes = None if is_all_day(one.start) else _minutes(home, start, end, day)
                others = clashes.get((event.id, one.key), [])
                found[day].append(DayPlan(event, one, flag, start >= dawn, minutes, others))
    return found


def _minutes(home: Home, start: float, end: float, day: date) -> tuple[int, int] | None:
    first, last = (
        (local.date() - day).days * _DAY_MINUTES + local.hour * 60 + local.minute
        for local in (home.clock.local(start), home.clock.local(end))
    )
    if first <= 0 and last >= _DAY_MINUTES:
        return None
    return max(first, 0), min(last if last > first else first + _ASSUMED_MINUTES, _DAY_MINUTES)
