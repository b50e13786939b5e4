"""What the header shows, and which plans deserve an alert."""

from msgspec import Struct

from memcal_tui.api.views import time_labels
from memcal_tui.archive import messages
from memcal_tui.archive.turns import turn_log
from memcal_tui.clock import HOUR
from memcal_tui.flags import counts, flagged
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import event_listing
from memcal_tui.plans.model import own_zone
from memcal_tui.store.database import json_list, to_json

ALERT_HOURS = 48


class HeaderState(Struct, frozen=True):
    newest: int
    """The last message to have arrived."""
    soon: dict[int, tuple[int, str]]
    """Each flagged plan within 48 hours, with its newest flagging message and its words."""
    prefetched_at: float | None
    last_dream_at: float | None
    dream_failed: bool
    is_dreaming: bool
    next_dream_at: float


class Alerts:
    """One for each time that a plan becomes flagged. A flag that an undo brings back is no news."""

    def __init__(self, first: HeaderState) -> None:
        self._flagged: set[int] = set()
        self._known: dict[int, int] = {}
        self._before = first.newest
        self.since(first)

    def since(self, state: HeaderState) -> list[str]:
        news = [
            text
            for event, (message, text) in state.soon.items()
            if event not in self._flagged and message > self._known.get(event, self._before)
        ]
        self._flagged = set(state.soon)
        self._known |= {event: message for event, (message, _) in state.soon.items()}
        return news


def read_header(home: Home) -> HeaderState:
    from memcal_tui.api.owner import dreaming

    with home.db.reading():
        last = dreaming.last_dream(home)
        return HeaderState(
            messages.newest_id(home.db),
            _flagged_soon(home),
            turn_log.last_prefetch(home.db),
            last.began_at if last else None,
            bool(last and last.state == "failed"),
            bool(last and last.state == "running" and dreaming.is_dreaming(home)),
            dreaming.next_dream(home),
        )


def _flagged_soon(home: Home) -> dict[int, tuple[int, str]]:
    db, clock, now = home.db, home.clock, home.clock.now()
    ids = to_json(list(counts.flagged_items(db)))
    raised = events.select(db, f"id IN {json_list()}", [ids])
    coming = event_listing.occurring(raised, now, now + ALERT_HOURS * HOUR, clock.zone)
    return {
        event.id: (
            flagged.newest_message(db, event.id) or 0,
            f"{one.title}, {time_labels.span(clock, one.start, None, own_zone(event.plan))}",
        )
        for event, one in reversed(coming)
    }
