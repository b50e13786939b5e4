"""What a kind of item supplies for storing and showing. For writing, see `item_write.Writing`.

The brief loads every kind, so a kind's module must not import the ORM or the readers of evidence.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import date
from types import MappingProxyType
from typing import Any, Generic
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.clock import Clock
from memcal_tui.memory.items.claims import Claim, StoredClaim
from memcal_tui.memory.items.item_store import Item, ItemReader, PlanT, Stamp, Stamps
from memcal_tui.memory.outside_text import in_quotes
from memcal_tui.plans.model import SERIES, Plan
from memcal_tui.store.database import Database


class ItemListing(ABC, Generic[PlanT]):
    """An item as the brief sees it today. It is kept until the item or the day changes."""

    in_window: bool
    """It is shown even when it is neither flagged nor named."""
    order: tuple[bool, float, int]
    """Whether it is over, then its place in time, then its id."""

    def __init__(self, item: Item[PlanT], today: date, zone: ZoneInfo) -> None:
        self.item, self.today, self.zone = item, today, zone

    @abstractmethod
    def lines(self) -> str:
        """Its wording in the brief. Other people's text must pass through `outside_text`."""


class ItemKind(ABC, Generic[PlanT]):
    stored: ItemReader[PlanT]
    """Its name, its id letter and the struct of its fields, which must include `title`."""
    listing: type[ItemListing[PlanT]]
    tool: str
    """The tool with which an assistant opens one."""
    key_field = "title"
    """The field by which a rejected add is known when it is tried again."""
    free_text: tuple[str, ...] = ("title",)
    """The fields that two writers seldom spell alike."""
    anchors: Mapping[str, str] = MappingProxyType({})
    """Each field that moves along with another, and that other."""

    def public_id(self, item_id: int) -> str:
        return f"{self.stored.letter}{item_id}"

    @abstractmethod
    def span(self, db: Database, item_id: int, plan: PlanT) -> tuple[float, float]:
        """When it starts, and when it lapses: `lapse.NEVER` for as long as it cannot."""

    def fold(
        self, claims: Sequence[StoredClaim], members: Mapping[int, str]
    ) -> tuple[PlanT | None, Stamps]:
        """The item that its active claims make, or None if they lack a required field.

        `claims` come oldest first, and `members` is the item's family. The newest claim holds.
        """
        newest = {held.claim.field: held for held in claims}
        values = {field: held.claim.value for field, held in newest.items()}
        try:
            plan = msgspec.convert(values, self.stored.plan_type)
        except msgspec.ValidationError:
            return None, {}
        return plan, {SERIES: {field: stamp_of(held) for field, held in newest.items()}}

    def value(self, plan: PlanT, scope: str, field: str, *, exact: bool, onward: bool) -> Any:
        """What a field now holds in that scope. `exact` and `onward` are those of `Draft`."""
        return getattr(plan, field)

    def spread(self, plan: PlanT, key: str, won: Sequence[Claim]) -> list[Claim]:
        """The claims to store for a change that holds from one occurrence on."""
        return list(won)

    def people(self, plan: PlanT) -> list[str]:
        """With `place` and `schedule`, what ties a message to it besides its title."""
        return []

    def place(self, plan: PlanT) -> str | None:
        return None

    def schedule(self, plan: PlanT) -> Plan | None:
        """When it happens, as a plan of which only the start and recurrence are read."""
        return None

    def value_words(self, field: str, value: Any, clock: Clock) -> str:
        return str(value) if value else "none"

    def proposed_words(self, plan: PlanT, field: str, value: Any, clock: Clock) -> str:
        """A proposed value, safe to stand in the brief."""
        return f'"{in_quotes(self.value_words(field, value, clock), 80)}"'


def stamp_of(held: StoredClaim) -> Stamp:
    return Stamp(held.claim.evidence_at, held.claim.message, held.change_id)
