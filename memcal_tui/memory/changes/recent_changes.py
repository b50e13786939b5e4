"""The end of the change log: what was added or moved lately."""

from collections.abc import Collection
from typing import NamedTuple

from memcal_tui.clock import DAY
from memcal_tui.store.database import Database, from_json, json_list, to_json

MOVED_MARK_SECONDS = 2 * DAY


class RecentMove(NamedTuple):
    former_start: str
    at: float


def last_change_id(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM changes"))


def added_since(db: Database, after_change: int, writer: str) -> dict[int, int]:
    """The items that this writer has added since, each with the first message that it covers."""
    added = """SELECT item_id, covers ->> 0 FROM changes
        WHERE id > ? AND writer = ? AND kind = 'add' AND item_id IS NOT NULL"""
    return dict(db.rows(added, [after_change, writer]))


def moves(db: Database, now: float, item_ids: Collection[int]) -> dict[tuple[int, str], RecentMove]:
    """The last move that stands, by item and occurrence key, if it was made within two days."""
    found = {}
    for item_id, at, differences in db.rows(
        f"""SELECT item_id, at, differences FROM changes WHERE item_id IN {json_list()} AND at > ?
        AND kind = 'correct' AND outcome = 'applied'
        AND coalesce(state, '') NOT IN ('undone', 'rejected') ORDER BY id""",
        [to_json(list(item_ids)), now - MOVED_MARK_SECONDS],
    ):
        for key, field, old, new in from_json(differences):
            if field == "start" and isinstance(old, str) and old != new:
                found[item_id, key] = RecentMove(old, at)
    return found


def news_since(db: Database, since: float, most: int) -> tuple[list[int], int]:
    """Writes that stand, and changes that took back an older write: some ids, and how many.

    The newest are chosen, and additions last, since a first import makes thousands.
    """
    rows = db.rows(
        """SELECT c.id, count(*) OVER () FROM changes c LEFT JOIN changes t ON t.id = c.target_id
        WHERE c.id > coalesce((SELECT id FROM changes WHERE at < ?1 ORDER BY id DESC LIMIT 1), 0)
        AND coalesce(c.state, '') NOT IN ('undone', 'rejected') AND c.item_id IS NOT NULL
        AND ((c.kind IN ('add', 'correct') AND c.outcome = 'applied')
            OR (c.kind IN ('undo', 'reject')
            AND t.kind IN ('add', 'correct') AND t.outcome = 'applied' AND t.at < ?1))
        ORDER BY c.kind = 'add', c.id DESC LIMIT ?2""",
        [since, most],
    )
    return [row[0] for row in rows], rows[0][1] if rows else 0
