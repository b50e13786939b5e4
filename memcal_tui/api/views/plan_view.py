"""An event's facts and the wording of its flag, and the coming days as a list."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

from msgspec import Struct

from memcal_tui.api.owner import reminders
from memcal_tui.api.views import plan_marks, repeat_wording, time_labels
from memcal_tui.archive import activity, coverage
from memcal_tui.archive.pages import MessagePage
from memcal_tui.brief import standing_lines, unwatched_items
from memcal_tui.clock import Clock
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.flags.counts import Flags, total
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory import events, kinds
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.events import Event, event_listing
from memcal_tui.memory.events.calendar.own_calendar import own_calendar_differs
from memcal_tui.memory.items import day_window
from memcal_tui.memory.items.item_store import Item
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import Occurrence, own_zone
from memcal_tui.text import counted

CHECKED = "checked by the assistant, not yet confirmed"
FlagKind = Literal["lead", "new", "pending", "unread", "possible", "checked", "calm"]


class FlagView(Struct, frozen=True, order=True):
    """What a plan needs from the owner. The lowest rank is the most urgent."""

    rank: int
    kind: FlagKind
    label: str
    """Short enough for a column."""
    in_full: str

    @property
    def needs_decision(self) -> bool:
        return self.kind in ("lead", "pending", "unread")


CALM = FlagView(9, "calm", "", "")


class PlanDetails(Struct, frozen=True):
    heading: str
    flag: FlagView
    facts: dict[str, str]
    history: list[LogEntry]
    activity: dict[str, MessagePage]
    """Its unreviewed messages, under their headings."""


class ComingDays(Struct, frozen=True):
    plans: list[tuple[Event, Occurrence, FlagView]]
    footer: list[str]
    """How far the sources are checked, and the backlog."""


def flag(
    flags: Flags | None, pending: Sequence[LogEntry] = (), leads: int | None = None
) -> FlagView:
    """`pending` are the plan's changes that await the owner, where the caller lists them.

    `leads` replaces the count in `flags`, for a list that shows each lead under one plan only.
    """
    flags = flags or Flags()
    leads = flags.leads if leads is None else leads
    new = f"{total(flags.strong):,} new" if flags.strong else ""
    possible = f"{total(flags.possible):,} possibly related" if flags.possible else ""
    led = counted(leads, "lead") if leads else ""
    in_full = ", ".join(filter(None, [new or possible, led]))
    if pending and pending[0].outcome == "proposed":
        # A proposal leaves its own messages open. Beside an applied change, they are news.
        return FlagView(1, "pending", "proposal", in_full or "a change awaits you")
    if pending:
        label = ", ".join(filter(None, [led or new, "to confirm"]))
        return FlagView(1, "pending", label, in_full or "a change awaits you")
    if leads:
        return FlagView(0, "lead", led, in_full)
    if flags.holes:
        why = f"may have changed: {flags.hole_causes[0]}"
        return FlagView(1, "unread", new or "unread news", new or why)
    if flags.proposals:
        return FlagView(1, "pending", "proposal", new or "a change is proposed")
    if new:
        return FlagView(2, "new", new, new)
    if possible:
        return FlagView(3, "possible", f"{total(flags.possible):,} possible", possible)
    return FlagView(4, "checked", "unconfirmed", CHECKED) if flags.checked else CALM


def resolve_id(home: Home, public_id: str) -> int:
    """The item that a typed id names, following merges."""
    return kinds.resolve(home.db, public_id)[0].id


def any_item(home: Home, item_id: int) -> Item[Any]:
    """An event or a loose end."""
    return kinds.load(home.db, item_id)


def current_flag(home: Home, item_id: int) -> FlagView:
    return flag(counts.by_item(home.db, home.clock.now()).get(item_id))


def occurrence_of(clock: Clock, event: Event, key: str = "") -> Occurrence:
    """The one with that key, or else the nearest to now."""
    named = recurrence.occurrence(event.plan, key) if key else None
    return named or recurrence.nearest(event.plan, clock.now(), clock.zone)


def as_text(clock: Clock, event: Event, one: Occurrence) -> str:
    status = None if one.status == "confirmed" else one.status
    when = time_labels.span(clock, one.start, one.end, own_zone(event.plan))
    parts = one.title, when, one.location, status
    return f"{event_id(event.id, one.key)} {', '.join(filter(None, parts))}"


def facts(home: Home, event: Event, one: Occurrence) -> dict[str, str]:
    """By label, in the order in which they are shown. Empty ones are left out."""
    clock, footing = home.clock, unwatched_items.footing(home.db, event)
    sources = {source.name: source for source in coverage.coverage(home)}
    known = {
        "When": time_labels.span(clock, one.start, one.end, own_zone(event.plan)),
        "Moved": plan_marks.moved(home, [(event, one)]).get((event.id, one.key)),
        "Clashes": plan_marks.clashes_in_words(home, event, one),
        "Calendar": own_calendar_differs(home.db, event, clock),
        "Reminder": reminders.reminder_words(home, event.id),
        "Repeats": repeat_wording.in_words(event.plan.recurrence, clock.zone),
        "Where": one.location,
        "With": ", ".join(one.people),
        "Status": one.status,
        "File": unwatched_items.file_age(footing, clock),
        "Watched": unwatched_items.link_lag(footing, sources),
        "Not watched": "; ".join(unwatched_items.blind_spots(footing, sources)),
    }
    return {label: text for label, text in known.items() if text}


def details(home: Home, public_id: str, most_changes: int) -> PlanDetails:
    """Of an event or occurrence as the owner types it: `E42` or `E42@2027-03-06`."""
    event, key = events.resolve(home.db, public_id)
    one = occurrence_of(home.clock, event, key)
    if key and recurrence.occurrence(event.plan, key) is None:
        raise Refusal(f"E{event.id} has no occurrence {key}. 'memcal week' lists the dates.")
    return PlanDetails(
        f"{event_id(event.id, one.key)} {one.title}",
        current_flag(home, event.id),
        facts(home, event, one),
        change_history.of_item(home.db, event.id, most_changes),
        {
            "New activity": activity.activity(home, event.id, "strong"),
            "Possibly related": activity.activity(home, event.id, "possible"),
        },
    )


def coming_days(home: Home, days: int) -> ComingDays:
    db, clock, now = home.db, home.clock, home.clock.now()
    begin, finish = (
        day_window.midnight(clock.today() + timedelta(n), clock.zone) for n in (0, days)
    )
    with db.reading():
        flags = counts.by_item(db, now)
        found = event_listing.occurring(
            event_listing.touching(db, begin, finish), begin, finish, clock.zone
        )
        backlog, sources = counts.backlog_size(db), coverage.coverage(home)
    return ComingDays(
        [(event, one, flag(flags.get(event.id))) for event, one in found],
        [
            *standing_lines.coverage_lines(clock, now, sources, standing_lines.FULL),
            standing_lines.backlog_line(*backlog, [], standing_lines.FULL),
        ],
    )
