"""What the header shows, and which plans deserve an alert."""

from msgspec import Struct

from memcal_tui.api.views import time_labels
from memcal_tui.archive.turns import turn_log
from memcal_tui.brief import agenda
from memcal_tui.clock import HOUR
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.show.source_sheets import progress_bar
from memcal_tui.screens.words import Words, bad, dim, good, info, joined, warn

ALERT_HOURS = 48
_SOCKET: dict[bool | None, Words] = {
    True: good("● serving"),
    False: good("◐ served elsewhere"),
    None: warn("○ not serving"),
}


class Pulse(Struct, frozen=True):
    newest: int
    """The last message to have arrived."""
    soon: dict[int, tuple[int, str]]
    """Each flagged plan within 48 hours, with its newest flagging message and its words."""
    prefetch: Words
    dream: Words


class Alerts:
    """One for each time that a plan becomes flagged. A flag that an undo brings back is no news."""

    def __init__(self, first: Pulse) -> None:
        self._flagged: set[int] = set()
        self._known: dict[int, int] = {}
        self._before = first.newest
        self.since(first)

    def since(self, pulse: Pulse) -> list[str]:
        news = [
            text
            for event, (message, text) in pulse.soon.items()
            if event not in self._flagged and message > self._known.get(event, self._before)
        ]
        self._flagged = set(pulse.soon)
        self._known |= {event: message for event, (message, _) in pulse.soon.items()}
        return news


def take(home: Home) -> Pulse:
    db = home.db
    with db.reading():
        at = turn_log.last_prefetch(db)
        prefetch = (
            (dim("prefetch "), time_labels.short(home.clock, at)) if at else dim("no prefetch yet")
        )
        newest = db.value("SELECT coalesce(max(id), 0) FROM messages")
        return Pulse(newest, _flagged_soon(home), prefetch, _dream(home))


def _flagged_soon(home: Home) -> dict[int, tuple[int, str]]:
    db, clock, now = home.db, home.clock, home.clock.now()
    raised = events.select(db, "id IN (SELECT item_id FROM flag_counts WHERE link != 'checked')")
    newest = "SELECT max(message_id) FROM flags WHERE item_id = ? AND link != 'checked'"
    coming = agenda.occurring(raised, now, now + ALERT_HOURS * HOUR, clock.zone)
    return {
        event.id: (
            db.value(newest, [event.id]),
            f"{one.title}, {time_labels.span(clock, one.start, None, own_zone(event.plan))}",
        )
        for event, one in reversed(coming)
    }


def _dream(home: Home) -> Words:
    from memcal_tui.api.owner import dreaming

    last, due = dreaming.last_dream(home), dreaming.next_dream(home)
    if last and last.state == "running" and dreaming.is_dreaming(home):
        return info("↻ dreaming")
    coming = time_labels.hours(home.clock, due) if due > home.clock.now() else "now"
    if last is None:
        return dim("first dream "), coming
    at = time_labels.short(home.clock, last.began_at)
    failed = bad(f"✗ dream {at} failed")
    return failed if last.state == "failed" else (dim("dream "), at), dim(", next "), coming


def state_line(
    pulse: Pulse, serving: bool | None, dreaming: tuple[str, float | None] | None
) -> Words:
    dream = pulse.dream
    if dreaming:
        step, share = dreaming
        dream = info(f"↻ {step} "), "" if share is None else progress_bar(share, 8)
    return joined([_SOCKET[serving], pulse.prefetch, dream])
