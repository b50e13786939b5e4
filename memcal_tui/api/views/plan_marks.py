"""What a plan clashes with, and where it was lately moved from."""

from collections.abc import Sequence

from memcal_tui.api.views import time_labels
from memcal_tui.clock import HOUR
from memcal_tui.home import Home
from memcal_tui.memory.changes import recent_changes
from memcal_tui.memory.events import Event, clashes, event_listing
from memcal_tui.plans.model import Occurrence, own_zone
from memcal_tui.text import one_line

_NAMED = 3


def moved(home: Home, pairs: Sequence[tuple[Event, Occurrence]]) -> dict[tuple[int, str], str]:
    """`from Sat 8 pm`, by event id and occurrence key. The day is left out if it stayed."""
    clock = home.clock
    moves = recent_changes.moves(home.db, clock.now(), {event.id for event, _ in pairs})
    marks = {}
    for event, one in pairs:
        if move := moves.get((event.id, one.key)):
            zone, former = own_zone(event.plan), move.former_start
            day = time_labels.day(clock, former, zone)
            same_day = day == time_labels.day(clock, one.start, zone)
            hour = time_labels.hour(clock, former, zone)
            marks[event.id, one.key] = f"from {hour}" if same_day else f"from {day}, {hour}"
    return marks


def clashes_in_words(home: Home, event: Event | None, one: Occurrence) -> str:
    """`Dentist, 3 pm`. The occurrence may be one that is only suggested."""
    clock = home.clock
    span = clashes.busy_span(event.id if event else 0, one, clock.zone)
    if span is None:
        return ""
    near = event_listing.touching(home.db, span.start - HOUR, span.end)
    met = [
        f"{one_line(other.title, 30)}, {time_labels.hour(clock, other.start, own_zone(held.plan))}"
        for held, other in event_listing.occurring(near, span.start - HOUR, span.end, clock.zone)
        if (busy := clashes.busy_span(held.id, other, clock.zone))
        and clashes.overlapping([span, busy])
    ]
    return "; ".join(met[:_NAMED]) + f" and {len(met) - _NAMED} more" * bool(met[_NAMED:])
