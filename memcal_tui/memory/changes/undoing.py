"""Takes back what an earlier change did, as part of a new one.

Links follow from citations, so `items/item_fold.py` restores them when it folds the item again.
"""

from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.changes.change_history import WRITES, LogEntry
from memcal_tui.store.database import from_json, json_list, to_json

_ADDED_TO = ("claims", "citations", "reviews", "note_evidence")
"""The tables to which a change adds rows. Each has the columns `change_id` and `active`."""


def withdraw(change: Change, target: LogEntry, item_id: int | None) -> None:
    """Reverse the target. What another writer covered by it is opened again."""
    if target.kind not in WRITES or target.outcome == "proposed":
        _reverse(change, target.id)
        return
    # A later writer who only agreed with the value must not keep it alive.
    echoes = change.db.rows(
        """SELECT echo.id, echo.message_id FROM claims k
        CROSS JOIN claims echo ON echo.item_id IN (k.item_id, :item) AND echo.id > k.id
        CROSS JOIN changes c ON c.id = echo.change_id
        WHERE k.change_id = :change AND k.active AND NOT k.reaffirms AND echo.active
        AND echo.reaffirms AND c.writer != 'owner'
        AND (echo.scope, echo.field, echo.value) = (k.scope, k.field, k.value)
        AND NOT EXISTS (SELECT 1 FROM claims again WHERE again.item_id = echo.item_id
            AND again.id > k.id AND again.active AND NOT again.reaffirms
            AND (again.scope, again.field, again.value) = (k.scope, k.field, k.value))""",
        {"change": target.id, "item": item_id},
    )
    _reverse(change, target.id)
    for claim_id, _ in echoes:
        change.set("claims", claim_id, "active", 0)
    if target.writer == "owner":
        return
    reopened = target.covers + [message_id for _, message_id in echoes]
    change.deactivate(
        "reviews",
        f"""message_id IN {json_list()} AND coalesce(item_id = ?, 1) AND (reviewer != 'owner'
        OR change_id IN (SELECT id FROM changes WHERE target_id = ? AND kind = 'confirm'))""",
        [to_json(reopened), item_id, target.id],
    )


def _reverse(change: Change, target_id: int) -> None:
    """Deactivate the rows that the target added, and put back the cells that it overwrote."""
    db = change.db
    for table in _ADDED_TO:
        change.deactivate(table, "change_id = ?", [target_id])
    for table, row_id, column, old, new in db.rows(
        """SELECT table_name, row_id, column_name, old, new FROM effects
        WHERE change_id = ? ORDER BY id DESC""",
        [target_id],
    ):
        # A cell that was written again since belongs to that later change.
        if db.value(f"SELECT {column} FROM {table} WHERE id = ?", [row_id]) == from_json(new):
            change.set(table, row_id, column, from_json(old))
