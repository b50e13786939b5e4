"""What the write path takes in and gives back."""

from typing import Any, Literal

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.memory.changes.change import Writer
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items.claims import Claim
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.items.item_store import Item

Outcome = Literal["applied", "unchanged", "superseded", "proposed"]


class ItemWrite(msgspec.Struct, kw_only=True):
    """A request to add or correct an item, before anything in it has been checked."""

    writer: Writer
    values: dict[str, Any]
    """As in the contract: times are ISO 8601 with an offset, or bare dates."""
    evidence: list[Citation] = []
    """Only the owner may give none, or an empty quote."""
    reviewed: list[int] = []
    version: int | None = None
    reason: str | None = None
    """The rule behind it, for the log."""
    only_propose: bool = False


class Draft(msgspec.Struct, kw_only=True):
    """A write whose values and evidence have been checked."""

    writer: Writer
    kind: ItemKind[Any]
    item: Item[Any] | None
    """None makes a new one."""
    claims: list[Claim]
    citations: list[Citation]
    covers: list[int]
    reason: str | None = None
    exact: bool = False
    """From a calendar: an occurrence's claims are its overrides, whatever the series says."""
    uid: str | None = None
    proposal: int | None = None
    """The proposal that this carries out."""
    onward: str = ""
    """The occurrence from which the claims hold for all that follow."""
    clears: bool = True
    """False for the applied part of a write whose rest is proposed: the flag must stay."""

    def current(self, scope: str, field: str) -> Any:
        if self.item is None:
            return None
        onward = bool(self.onward)
        return self.kind.value(self.item.plan, scope, field, exact=self.exact, onward=onward)

    def alters(self, claim: Claim) -> bool:
        return bool(claim.value != self.current(claim.scope, claim.field))

    def difference(self, claim: Claim) -> list[Any]:
        return [claim.scope, claim.field, self.current(claim.scope, claim.field), claim.value]


class Result(msgspec.Struct, frozen=True):
    outcome: Outcome
    item_id: int | None
    change: int | None
    reason: str | None = None
    """Why it is only proposed."""
    superseded: tuple[str, ...] = ()
    """Fields that kept their value, because it has newer evidence."""
    applied: tuple[str, ...] = ()
    """Beside a proposal, the fields that could be read, and so were set."""


class Outdated(Refusal):
    """The writer had not seen the item's current version."""

    def __init__(self, kind: ItemKind[Any], item: Item[Any]) -> None:
        super().__init__(
            f"{kind.public_id(item.id)} has changed and is now at version {item.version}. "
            "Nothing was written. "
            "Look at its current state, and write again if that is still needed."
        )
        self.item = item


class AlreadyRejected(Refusal):
    def __init__(self, fields: list[str], change: int) -> None:
        super().__init__(
            f"The owner turned down this {' and '.join(fields)} from this evidence (C{change}). "
            "Do not apply it again; ask the owner if it matters."
        )
        self.fields = fields
