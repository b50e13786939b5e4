"""How plans had changed by the time of a turn, as far as is known now."""

from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.memory import events
from memcal_tui.plans.model import to_instant
from memcal_tui.store.database import Database, from_json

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
    event: int
    scope: str
    field: str
    old: Any
    new: Any
    at: float
    message: int
    first: float
    last: float
    """With `first`, the times between which a turn could be about it."""


class PlanChanges:
    """The corrections that stand, read once for all turns from `since` on."""

    def __init__(self, db: Database, since: float) -> None:
        self._steps: list[_Step] = []
        self._zones: dict[int, str] = {}
        for number, differences, scope, field, at, message in db.rows(
            f"""SELECT c.item_id, c.differences, k.scope, k.field, k.evidence_at, k.message_id
            FROM changes c CROSS JOIN claims k ON k.change_id = c.id
            WHERE c.id > coalesce((SELECT id FROM changes WHERE at < ? ORDER BY id DESC LIMIT 1), 0)
            AND c.kind = 'correct' AND c.outcome = 'applied' AND k.active AND NOT k.reaffirms
            AND k.field IN {_GRADED_FIELDS} ORDER BY k.evidence_at, k.message_id, k.id""",
            [since - _OLD_VALUES_MATTER_FOR],
        ):
            if not (event := events.find(db, number)):
                continue
            self._zones[event.id] = event.plan.zone
            first, last = 0.0, min(event.lapses_at, at + _OLD_VALUES_MATTER_FOR)
            if scope:
                slot = to_instant(scope, ZoneInfo(event.plan.zone))
                first, last = slot - _OCCURRENCE_WITHIN, slot + 2 * DAY
            self._steps += [
                _Step(event.id, scope, field, old, new, at, message, first, last)
                for of_scope, of_field, old, new in from_json(differences)
                if (of_scope, of_field) == (scope, field)
            ]

    def by_then(self, at: float, last_message: int) -> dict[int, list[FieldChange]]:
        """For each event. A message counts once it was sent, even if not yet collected."""
        moves: dict[tuple[int, str, str], FieldChange] = {}
        for step in self._steps:
            if (step.message <= last_message or step.at < at) and step.first <= at <= step.last:
                move = moves.setdefault(
                    (step.event, step.scope, step.field),
                    FieldChange(step.field, [], 0, self._zones[step.event]),
                )
                move.olds.append(step.old)
                move.new = step.new
        by_event: dict[int, list[FieldChange]] = {}
        for (event, _, _), move in moves.items():
            # A calendar's "as in the series" is not a value that a reply could give.
            move.olds = [old for old in move.olds if isinstance(old, str) and old != move.new]
            if not isinstance(move.new, dict):
                by_event.setdefault(event, []).append(move)
        return by_event
