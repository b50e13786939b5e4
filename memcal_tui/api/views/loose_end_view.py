"""Loose ends in words, for the app and the commands."""

from msgspec import Struct

from memcal_tui.api.views import plan_view
from memcal_tui.api.views.plan_view import FlagView, PlanDetails
from memcal_tui.archive import activity, coverage
from memcal_tui.brief import unwatched_items
from memcal_tui.clock import Clock
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.loose_ends import LooseEnd as LooseEnd
from memcal_tui.memory.loose_ends import LooseEndStatus as LooseEndStatus
from memcal_tui.memory.loose_ends import loose_end_kind
from memcal_tui.memory.loose_ends.loose_end_kind import KIND_WORDS as KIND_WORDS


class LooseEndRow(Struct, frozen=True):
    end: LooseEnd
    due: str
    overdue: bool
    standing: str
    """Its kind while it is open, and then how it ended."""
    flag: FlagView


def find(home: Home, item_id: int) -> LooseEnd | None:
    return loose_ends.find(home.db, item_id)


def listed(home: Home, closed: int = 0) -> list[LooseEndRow]:
    """The open ones, soonest due first; then that many closed ones, the latest first."""
    db, clock = home.db, home.clock
    with db.reading():
        found = loose_ends.still_open(db, clock.zone) + loose_ends.closed(db, closed)
        flags = counts.by_item(db, clock.now())
    return [
        LooseEndRow(
            end,
            moment(clock, end.plan.due),
            loose_ends.is_overdue(end.plan, clock.now(), clock.zone),
            standing(end),
            plan_view.flag(flags.get(end.id)),
        )
        for end in found
    ]


def moment(clock: Clock, value: str | None) -> str:
    """Worded so that the form reads it back."""
    return loose_end_kind.moment_words(value, clock.zone, clock.today().year) if value else ""


def standing(end: LooseEnd) -> str:
    matter = end.plan
    if loose_end_kind.ran_out(end):
        return f"Dropped after {loose_ends.UNSETTLED_DAYS} days"
    if (matter.kind, matter.status) == ("unsettled", "done") and matter.event:
        return f"Became {matter.event}"
    return KIND_WORDS[matter.kind] if matter.status == "open" else matter.status.title()


def facts(home: Home, end: LooseEnd) -> dict[str, str]:
    """By label, in the order in which they are shown. Empty ones are left out."""
    clock, matter = home.clock, end.plan
    footing = unwatched_items.footing(home.db, end, loose_end_kind.LOOSE_ENDS)
    sources = {source.name: source for source in coverage.coverage(home)}
    event = matter.event and events.find(home.db, int(matter.event[1:].partition("@")[0]))
    late = " (overdue)" * loose_ends.is_overdue(matter, clock.now(), clock.zone)
    known = {
        "Status": standing(end),
        "Due": moment(clock, matter.due) + late,
        "Reminder": moment(clock, matter.remind_at),
        "Who": matter.who,
        "Event": f"{matter.event} {event.plan.title}" if event else None,
        "Not watched": "; ".join(unwatched_items.blind_spots(footing, sources)),
    }
    return {label: text for label, text in known.items() if text}


def details(home: Home, item_id: int, most_changes: int) -> PlanDetails:
    end = loose_ends.load(home.db, item_id)
    return PlanDetails(
        f"L{end.id} {end.plan.title}",
        plan_view.current_flag(home, end.id),
        facts(home, end),
        change_history.of_item(home.db, end.id, most_changes),
        {
            "New activity": activity.activity(home, end.id, "strong"),
            "Possibly related": activity.activity(home, end.id, "possible"),
        },
    )
