"""A plan: its flag, its line in a list, and its facts."""

from collections.abc import Sequence

from msgspec import Struct

from memcal_tui.api.views import time_labels
from memcal_tui.archive import coverage
from memcal_tui.brief import unwatched_items
from memcal_tui.clock import Clock
from memcal_tui.flags.counts import Flags, total
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory.changes.change_history import Entry
from memcal_tui.memory.events import Event
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import Occurrence, own_zone
from memcal_tui.screens.sheet import Line, facts
from memcal_tui.screens.words import Words, bold, dim, info, struck, warn

CHECKED = "checked by the assistant, not yet confirmed"
REPEATS = {
    "daily": "FREQ=DAILY",
    "weekly": "FREQ=WEEKLY",
    "fortnightly": "FREQ=WEEKLY;INTERVAL=2",
    "monthly": "FREQ=MONTHLY",
    "yearly": "FREQ=YEARLY",
}


class Standing(Struct, frozen=True, order=True):
    """What a plan needs from the owner. The lowest rank is the most urgent."""

    rank: int
    mark: Words
    label: Words


CALM = Standing(9, " ", "")


def standing(flags: Flags | None, pending: Sequence[Entry]) -> Standing:
    flags = flags or Flags()
    ready = "proposal" if pending and pending[0].outcome == "proposed" else "to confirm"
    if flags.strong:
        label = f"{total(flags.strong):,} new"
        if pending:
            # A proposal leaves its own messages open. Beside an applied change, they are news.
            label = ready if ready == "proposal" else f"{label}, {ready}"
        return Standing(0, bold(warn("●")), bold(warn(label)))
    if pending:
        return Standing(1, info("◆"), info(ready))
    if flags.holes:
        return Standing(1, bold(warn("!")), warn("unread news"))
    if flags.possible:
        return Standing(2, warn("?"), warn(f"{total(flags.possible):,} possible"))
    return Standing(3, info("◇"), info("unconfirmed")) if flags.checked else CALM


def titled(one: Occurrence) -> Words:
    if one.status in ("cancelled", "declined"):
        return struck(one.title), dim(f" {one.status}")
    return one.title if one.status == "confirmed" else (one.title, dim(" tentative"))


def repeats(rule: str | None) -> str:
    return next((word for word, known in REPEATS.items() if known == rule), rule or "")


def occurrence_of(clock: Clock, event: Event, key: str = "") -> Occurrence:
    named = recurrence.occurrence(event.plan, key) if key else None
    return named or recurrence.nearest(event.plan, clock.now(), clock.zone)


def as_text(clock: Clock, event: Event, one: Occurrence) -> str:
    status = None if one.status == "confirmed" else one.status
    when = time_labels.span(clock, one.start, one.end, own_zone(event.plan))
    parts = one.title, when, one.location, status
    return f"{event_id(event.id, one.key)} {', '.join(filter(None, parts))}"


def plan_facts(home: Home, event: Event, one: Occurrence, flags: Flags | None) -> list[Line]:
    sources = {source.name: source for source in coverage.coverage(home)}
    footing = unwatched_items.footing(home.db, event)
    blind = "; ".join(unwatched_items.blind_spots(footing, sources))
    return facts(
        [
            ("When", bold(time_labels.span(home.clock, one.start, one.end, own_zone(event.plan)))),
            ("Repeats", repeats(event.plan.recurrence)),
            ("Where", one.location),
            ("With", ", ".join(one.people)),
            ("Status", None if one.status == "confirmed" else warn(one.status)),
            ("File", unwatched_items.file_age(footing, home.clock)),
            ("◇", info(CHECKED) if flags and flags.checked else None),
            ("!", warn(f"not watched: {blind}") if blind else None),
        ]
    )
