"""Reads which values were corrected, when, and by whom, for grading replies against them."""

from collections.abc import Collection

import msgspec

from memcal_tui.memory.changes.change_history import Difference
from memcal_tui.store.database import Database, from_json, json_list, to_json


class AppliedCorrection(msgspec.Struct, frozen=True):
    item_id: int
    difference: Difference
    evidence_at: float
    message_id: int


def standing(db: Database, since: float, fields: Collection[str]) -> list[AppliedCorrection]:
    """Those made from `since` on that were not taken back, the oldest evidence first."""
    rows = db.rows(
        f"""SELECT c.item_id, c.differences, k.scope, k.field, k.evidence_at, k.message_id
        FROM changes c CROSS JOIN claims k ON k.change_id = c.id
        WHERE c.id > coalesce((SELECT id FROM changes WHERE at < ? ORDER BY id DESC LIMIT 1), 0)
        AND c.kind = 'correct' AND c.outcome = 'applied' AND k.active AND NOT k.reaffirms
        AND k.field IN {json_list()} ORDER BY k.evidence_at, k.message_id, k.id""",
        [since, to_json(list(fields))],
    )
    return [
        AppliedCorrection(item_id, Difference(*difference), evidence_at, message_id)
        for item_id, differences, scope, field, evidence_at, message_id in rows
        for difference in from_json(differences)
        if difference[:2] == [scope, field]
    ]


def any_after(db: Database, after_id: int) -> bool:
    """Whether a later change is more than a review."""
    return bool(db.value("SELECT 1 FROM changes WHERE id > ? AND kind != 'review'", [after_id]))


def earliest_evidence(db: Database, after_id: int) -> float | None:
    """Of the corrections that were made, or taken back, after that change."""
    evidence_at: float | None = db.value(
        """SELECT min(k.evidence_at) FROM changes c LEFT JOIN changes t ON t.id = c.target_id
        CROSS JOIN claims k ON k.change_id IN (c.id, c.target_id, t.target_id)
        WHERE c.id > ? AND c.kind != 'add'""",
        [after_id],
    )
    return evidence_at


def assistant_wrote(db: Database, after_id: int, through_id: int) -> bool:
    return bool(
        db.value(
            """SELECT 1 FROM changes WHERE id > ? AND id <= ? AND writer = 'assistant'
            AND kind != 'review' AND outcome IN ('applied', 'unchanged')""",
            [after_id, through_id],
        )
    )
