"""Where the change log ends, and what was added after a given change."""

from memcal_tui.store.database import Database


def last_change_id(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM changes"))


def added_since(db: Database, after_change: int, writer: str) -> dict[int, int]:
    """The items that this writer has added since, each with the first message that it covers."""
    added = """SELECT item_id, covers ->> 0 FROM changes
        WHERE id > ? AND writer = ? AND kind = 'add' AND item_id IS NOT NULL"""
    return dict(db.rows(added, [after_change, writer]))
