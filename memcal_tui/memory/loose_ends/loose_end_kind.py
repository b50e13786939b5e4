"""Loose ends as a kind of item, and their line in the brief."""

from datetime import date, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY, Clock
from memcal_tui.memory import loose_ends
from memcal_tui.memory.items import claims
from memcal_tui.memory.items.day_window import midnight, window_span
from memcal_tui.memory.items.item_kind import ItemKind, ItemListing
from memcal_tui.memory.loose_ends import LooseEnd, Matter
from memcal_tui.memory.outside_text import bare
from memcal_tui.plans import wording
from memcal_tui.plans.model import SERIES, Plan
from memcal_tui.store import lapse
from memcal_tui.store.database import Database

KIND_WORDS = {"todo": "To do", "waiting": "Waiting", "unsettled": "Unsettled"}
MOMENT_FIELDS = ("due", "remind_at")
_DROP_SHOWN = 2 * DAY
_CLOSED = 1.0
"""A lapse before every message, so that none flags a closed one."""


def moment_words(moment: str, zone: tzinfo, this_year: int) -> str:
    """`Fri 5 Mar`, or `Fri 5 Mar, 5 pm`."""
    return wording.when(moment, None, zone, this_year).removesuffix(", all day")


def ran_out(end: LooseEnd) -> bool:
    """It was dropped for lying untouched, and on nobody's word."""
    stamp = end.stamps[SERIES].get("status")
    return end.plan.status == "dropped" and stamp is not None and stamp.message == claims.UNCARRIED


class LooseEndListing(ItemListing[Matter]):
    def __init__(self, end: LooseEnd, today: date, zone: ZoneInfo) -> None:
        super().__init__(end, today, zone)
        matter, dawn = end.plan, midnight(today, zone)
        due, is_open = loose_ends.due_instant(matter, zone), matter.status == "open"
        self.overdue = is_open and due < dawn
        near = matter.due is None or due < window_span(today, zone)[1]
        self.in_window = near if is_open else not end.has_lapsed(dawn)
        # An overdue one ranks with today's, so a pile of old ones cannot crowd those out.
        self.order = not is_open, dawn + DAY if self.overdue else due, end.id

    def lines(self) -> str:
        matter = self.item.plan
        head = KIND_WORDS[matter.kind] if matter.status == "open" else matter.status.upper()
        if ran_out(self.item):
            head += f" after {loose_ends.UNSETTLED_DAYS} days unsettled"
        elif matter.due and matter.status == "open":
            due = moment_words(matter.due, self.zone, self.today.year)
            by = ", expected by" if matter.kind == "waiting" else " by"
            head += f", OVERDUE since {due}" if self.overdue else f"{by} {due}"
        who = matter.who if matter.who and matter.who not in matter.title else None
        about = ", ".join(filter(None, (who and bare(who, 40), matter.event)))
        text = bare(matter.title, 100) + (f" ({about})" if about else "")
        return f"L{self.item.id} {head}: {text}{'' if text.endswith(('.', '?')) else '.'}"


class LooseEndItems(ItemKind[Matter]):
    stored = loose_ends.READER
    listing = LooseEndListing
    tool = "memcal_event"
    free_text = ("title", "who")

    def span(self, db: Database, item_id: int, plan: Matter) -> tuple[float, float]:
        if plan.status == "open":
            return 0, lapse.NEVER
        closing = claims.of_field(db, [item_id], SERIES, "status")[-1].claim
        # One that ran out stays in the brief for a while, since nobody saw it go.
        unseen = closing.message == claims.UNCARRIED
        return 0, closing.evidence_at + _DROP_SHOWN if unseen else _CLOSED

    def people(self, plan: Matter) -> list[str]:
        return [plan.who] if plan.who else []

    def schedule(self, plan: Matter) -> Plan | None:
        return Plan(plan.title, plan.due, "UTC") if plan.due else None

    def value_words(self, field: str, value: Any, clock: Clock) -> str:
        if field in MOMENT_FIELDS and value:
            return moment_words(value, clock.zone, clock.today().year)
        return super().value_words(field, value, clock)


LOOSE_ENDS = LooseEndItems()
