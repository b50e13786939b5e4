"""What the write path takes in and gives back."""

from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from memcal_tui.errors import Refusal
from memcal_tui.memory.changes.change_log import Writer
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.event_fold import INHERIT
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.plans.model import SERIES
from memcal_tui.plans.recurrence import occurrence

Outcome = Literal["applied", "unchanged", "superseded", "proposed"]
UNCARRIED = 0
"""The message of an owner's claim that no cited message carries."""


class Claim(msgspec.Struct, frozen=True):
    scope: str
    field: str
    value: Any
    evidence_at: float
    message: int
    beside_start: str | None = None
    firm: bool = True


class Draft(msgspec.Struct, kw_only=True):
    """A write whose values and evidence have been checked."""

    writer: Writer
    event: Event | None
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
        if self.event is None:
            return None
        plan = self.event.plan
        if scope == SERIES:
            return getattr(plan, field)
        if self.exact:
            return plan.overrides.get(scope, {}).get(field, INHERIT)
        usual = self.onward and occurrence(replace(plan, overrides={}), scope)
        return getattr(usual or occurrence(plan, scope), field, None)

    def alters(self, claim: Claim) -> bool:
        return bool(claim.value != self.current(claim.scope, claim.field))

    def difference(self, claim: Claim) -> list[Any]:
        return [claim.scope, claim.field, self.current(claim.scope, claim.field), claim.value]


class Result(msgspec.Struct, frozen=True):
    outcome: Outcome
    event: int | None
    change: int | None
    reason: str | None = None
    """Why it is only proposed."""
    superseded: tuple[str, ...] = ()
    """Fields that kept their value, because it has newer evidence."""
    applied: tuple[str, ...] = ()
    """Beside a proposal, the fields that could be read, and which `applied_change` set."""
    applied_change: int | None = None


class AlreadyRejected(Refusal):
    def __init__(self, fields: list[str], change: int) -> None:
        super().__init__(
            f"The owner turned down this {' and '.join(fields)} from this evidence (C{change}). "
            "Do not apply it again; ask the owner if it matters."
        )
        self.fields = fields
