"""Seven days, each with its plans and their flags."""

from datetime import date, timedelta
from itertools import pairwise

from memcal_tui.api.views import plan_view
from memcal_tui.api.views.plan_view import FlagView
from memcal_tui.api.views.review_queue import pending_by_event
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.memory.events import Event, event_listing
from memcal_tui.memory.items import day_window
from memcal_tui.plans.model import Occurrence


def read_week(home: Home, first: date) -> dict[date, list[tuple[Event, Occurrence, FlagView]]]:
    """A plan that lasts several days is under each of them."""
    days, zone = [first + timedelta(days=n) for n in range(8)], home.clock.zone
    edges = [day_window.midnight(day, zone) for day in days]
    with home.db.reading():
        chosen = event_listing.touching(home.db, edges[0], edges[-1])
        flags, pending = counts.by_item(home.db, home.clock.now()), pending_by_event(home)
    return {
        day: [
            (event, one, plan_view.flag(flags.get(event.id), pending.get(event.id, ())))
            for event, one in event_listing.occurring(chosen, begin, finish, zone)
        ]
        for day, (begin, finish) in zip(days, pairwise(edges), strict=False)
    }
