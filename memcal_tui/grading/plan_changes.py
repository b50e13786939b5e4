"""How plans had changed by the time of a turn, as far as is known now."""

from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.memory import events
from memcal_tui.memory.changes import corrections
from memcal_tui.plans.model import to_instant
from memcal_tui.store.database import Database

_OLD_VALUES_MATTER_FOR = 14 * DAY
_OCCURRENCE_WITHIN = 7 * DAY
"""A reply about a series speaks of its next date, and not of an exception weeks away."""
_GRADED_FIELDS = ("start", "location", "status")


class FieldChange(msgspec.Struct):
    field: str
    olds: list[Any]
    new: Any
    zone: str
    """The plan's own."""


class _Step(msgspec.Struct, frozen=True):
    event_id: int
    correction: corrections.AppliedCorrection
    first: float
    last: float
    """With `first`, the times between which a turn could be about it."""


class PlanChanges:
    """The corrections that stand, read once for all turns from `since` on."""

    def __init__(self, db: Database, since: float) -> None:
        self._steps: list[_Step] = []
        self._zones: dict[int, str] = {}
        for made in corrections.standing(db, since - _OLD_VALUES_MATTER_FOR, _GRADED_FIELDS):
            if not (event := events.find(db, made.item_id)):
                continue
            self._zones[event.id] = event.plan.zone
            first, last = 0.0, min(event.lapses_at, made.evidence_at + _OLD_VALUES_MATTER_FOR)
            if scope := made.difference.scope:
                slot = to_instant(scope, ZoneInfo(event.plan.zone))
                first, last = slot - _OCCURRENCE_WITHIN, slot + 2 * DAY
            self._steps.append(_Step(event.id, made, first, last))

    def by_then(self, at: float, last_message: int) -> dict[int, list[FieldChange]]:
        """For each event. A message counts once it was sent, even if not yet collected."""
        moves: dict[tuple[int, str, str], FieldChange] = {}
        for step in self._steps:
            made, difference = step.correction, step.correction.difference
            was_sent = made.message_id <= last_message or made.evidence_at < at
            if was_sent and step.first <= at <= step.last:
                move = moves.setdefault(
                    (step.event_id, difference.scope, difference.field),
                    FieldChange(difference.field, [], 0, self._zones[step.event_id]),
                )
                move.olds.append(difference.old)
                move.new = difference.new
        by_event: dict[int, list[FieldChange]] = {}
        for (event_id, _, _), move in moves.items():
            # A calendar's "as in the series" is not a value that a reply could give.
            move.olds = [old for old in move.olds if isinstance(old, str) and old != move.new]
            if not isinstance(move.new, dict):
                by_event.setdefault(event_id, []).append(move)
        return by_event
