"""Events as a kind of item."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from msgspec.structs import replace

from memcal_tui.clock import Clock
from memcal_tui.memory import events
from memcal_tui.memory.events import event_fold, onward_claims
from memcal_tui.memory.events.event_listing import EventListing
from memcal_tui.memory.events.field_wording import field_value
from memcal_tui.memory.items.claims import Claim, StoredClaim
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.items.item_store import Stamps
from memcal_tui.plans import wording
from memcal_tui.plans.model import SERIES, Plan, own_zone
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.store.database import Database


class EventKind(ItemKind[Plan]):
    stored = events.READER
    listing = EventListing
    tool = "memcal_event"
    key_field = "start"
    free_text = ("title", "location")
    anchors = MappingProxyType({"end": "start"})

    def span(self, db: Database, item_id: int, plan: Plan) -> tuple[float, float]:
        return event_fold.start_and_lapse(db, item_id, plan)

    def fold(
        self, claims: Sequence[StoredClaim], members: Mapping[int, str]
    ) -> tuple[Plan | None, Stamps]:
        return event_fold.folded(claims, members)

    def value(self, plan: Plan, scope: str, field: str, *, exact: bool, onward: bool) -> Any:
        if scope == SERIES:
            return getattr(plan, field)
        if exact:
            return plan.overrides.get(scope, {}).get(field, event_fold.INHERIT)
        usual = onward and occurrence(replace(plan, overrides={}), scope)
        return getattr(usual or occurrence(plan, scope), field, None)

    def spread(self, plan: Plan, key: str, won: Sequence[Claim]) -> list[Claim]:
        return onward_claims.spread(plan, key, won)

    def people(self, plan: Plan) -> list[str]:
        return plan.people

    def place(self, plan: Plan) -> str | None:
        return plan.location

    def schedule(self, plan: Plan) -> Plan:
        return plan

    def value_words(self, field: str, value: Any, clock: Clock) -> str:
        return field_value(field, value, clock)

    def proposed_words(self, plan: Plan, field: str, value: Any, clock: Clock) -> str:
        if field in ("start", "end") and isinstance(value, str):
            return wording.when(value, None, clock.zone, clock.today().year, own_zone(plan))
        return super().proposed_words(plan, field, value, clock)


EVENTS = EventKind()
