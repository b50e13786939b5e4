"""What the header shows, and which plans deserve an alert."""

from msgspec import Struct

from memcal_tui.clock import HOUR, Clock
from memcal_tui.freshness import agenda
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.screens.show import times
from memcal_tui.screens.words import Words, dim, good, joined, warn

ALERT_HOURS = 48


class Pulse(Struct, frozen=True):
    newest: int
    """The last message to have arrived."""
    soon: dict[int, tuple[int, str]]
    """Each flagged plan within 48 hours, with its newest flagging message and its words."""
    prefetched_at: float | None

    def alerts_since(self, before: "Pulse") -> list[str]:
        """A flag that an undo or a rejection brings back is no news."""
        return [
            text
            for event, (message, text) in self.soon.items()
            if event not in before.soon and message > before.newest
        ]


def take(home: Home) -> Pulse:
    db, clock, now = home.db, home.clock, home.clock.now()
    with db.reading():
        raised = events.select(
            db, "id IN (SELECT event_id FROM flag_counts WHERE link != 'checked')"
        )
        newest = "SELECT max(message_id) FROM flags WHERE event_id = ? AND link != 'checked'"
        soon = {
            event.id: (
                db.value(newest, [event.id]),
                f"{one.title}, {times.span(clock, one.start, None)}",
            )
            for event, one in agenda.occurring(raised, now, now + ALERT_HOURS * HOUR, clock.zone)[
                ::-1
            ]
        }
        return Pulse(db.value("SELECT coalesce(max(id), 0) FROM messages"), soon, None)


def state_line(pulse: Pulse, serving: bool | None, clock: Clock) -> Words:
    socket = {
        True: good("● serving"),
        False: good("● served elsewhere"),
        None: warn("○ not serving"),
    }
    return joined([socket[serving], dim("no prefetch yet")])
