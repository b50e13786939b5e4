"""Reads a value in a cited calendar entry or invitation, which gives it exactly."""

from typing import Any

from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.cited import Carrier
from memcal_tui.memory.items import item_store
from memcal_tui.plans.model import SERIES
from memcal_tui.plans.recurrence import occurrence


def carrying(case: EventCase, field: str, value: Any) -> Carrier | None:
    scope = case.scope_of(field)
    for message in reversed(case.cited):
        for entry in message.entries:
            if case.event and not _is_of_event(case, entry.uid):
                continue
            whole = None if entry.partial else entry.plan
            given = whole if scope == SERIES else occurrence(entry.plan, scope)
            if given and getattr(given, field) == value:
                return Carrier(message, firm=True)
    return None


def _is_of_event(case: EventCase, uid: str) -> bool:
    assert case.event
    known = item_store.with_uid(case.db, uid)
    return known is None or item_store.surviving(case.db, known)[0] == case.event.id
