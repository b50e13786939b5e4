"""What an event's new values are checked against."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from memcal_tui.clock import Clock
from memcal_tui.language.times.reading import Said
from memcal_tui.memory import events
from memcal_tui.memory.events.support.event_naming import described
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.evidence.naming import names_item
from memcal_tui.memory.items import claims
from memcal_tui.memory.items.item_drafts import Draft
from memcal_tui.plans.model import SERIES, Fields, own_zone
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.store.database import Database


class PastValue(msgspec.Struct, frozen=True):
    value: Any
    at: float
    message: int

    @property
    def order(self) -> tuple[float, int]:
        return self.at, self.message


class EventCase:
    """One write's values beside its event and its cited messages, oldest first."""

    def __init__(
        self,
        db: Database,
        clock: Clock,
        draft: Draft,
        scope: str,
        given: Fields,
        cited: Sequence[Cited],
    ) -> None:
        self.db, self.clock, self.draft = db, clock, draft
        self.event, self.scope, self.given, self.cited = draft.item, scope, given, cited
        name = given.get("zone") or (own_zone(self.event.plan) if self.event else None)
        self.zone = ZoneInfo(name) if name else clock.zone
        """The zone in which the messages' times are read."""

    def citing(self, cited: Sequence[Cited]) -> "EventCase":
        return EventCase(self.db, self.clock, self.draft, self.scope, self.given, cited)

    def current(self, field: str) -> Any:
        return self.draft.current(self.scope_of(field), field)

    @property
    def start(self) -> str:
        """As it will be after this write."""
        return str(self.given.get("start") or self.current("start"))

    def is_named_in(self, text: str) -> bool:
        return self.event is not None and names_item(text, described(self.event, self.zone))

    def scope_of(self, field: str) -> str:
        return SERIES if field in ("recurrence", "zone") else self.scope

    @cached_property
    def changes_many_dates(self) -> bool:
        repeats = bool(self.event and self.event.plan.recurrence)
        return repeats and (self.scope == SERIES or bool(self.draft.onward))

    def past_values(self, field: str) -> list[PastValue]:
        """Each value that the field has had, by evidence time. The last is the present one."""
        if self.event is None:
            return []
        scope = self.scope_of(field)
        family = events.family(self.db, self.event.id)
        members = [member for member, key in family.items() if not key]
        held = (stored.claim for stored in claims.of_field(self.db, members, scope, field))
        past = [PastValue(claim.value, claim.evidence_at, claim.message) for claim in held]
        if scope != SERIES:
            usual = occurrence(replace(self.event.plan, overrides={}), scope)
            if usual and (stamp := self.event.stamps[SERIES].get(field)):
                past.insert(0, PastValue(getattr(usual, field), stamp.at, stamp.message))
        past = [entry for entry in past if not isinstance(entry.value, dict)]
        return [*past[:-1], replace(past[-1], value=self.current(field))] if past else []


def as_said(cited: Sequence[Cited]) -> list[Said]:
    return [message.said for message in cited]
