"""Records that exact messages were reviewed. Nothing else clears them."""

from collections.abc import Collection

from memcal_tui.flags import definition
from memcal_tui.store.database import Database, json_list, to_json

SKIPPED = "skipped"
"""The reviewer, and the change's reason, when the owner clears messages without reading them."""
_INSERT = "INSERT INTO reviews (change_id, message_id, item_id, reviewer, concerned)"


def not_yet_reviewed(
    db: Database, message_ids: Collection[int], item_id: int | None, reviewer: str
) -> list[int]:
    """Those for which a review by this reviewer would add something."""
    return db.column(
        """SELECT value FROM json_each(?) WHERE NOT EXISTS (
            SELECT 1 FROM reviews r WHERE r.message_id = value AND r.active
            AND r.reviewer = ? AND r.item_id IS ?)""",
        [to_json(list(message_ids)), reviewer, item_id],
    )


def record(
    db: Database,
    now: float,
    change_id: int,
    message_ids: Collection[int],
    item_id: int | None,
    reviewer: str,
) -> None:
    """For one item or, with None, for every item and the backlog."""
    insert(db, now, change_id, message_ids, item_id, reviewer)
    definition.refresh(db, now, message_ids, item_id)


def insert(
    db: Database,
    now: float,
    change_id: int,
    message_ids: Collection[int],
    item_id: int | None,
    reviewer: str,
) -> None:
    """As `record`, for a caller that refreshes the flags of many reviews at once."""
    values = {
        "now": now,
        "change": change_id,
        "messages": to_json(list(message_ids)),
        "item": item_id,
        "reviewer": reviewer,
    }
    flagged = f"FROM flags WHERE message_id IN {json_list(':messages')}"
    if item_id is None and reviewer == "assistant":
        # Each item keeps the fact that only the assistant has checked these.
        db.run(f"{_INSERT} SELECT :change, message_id, item_id, :reviewer, 1 {flagged}", values)
    db.run(
        f"{_INSERT} SELECT :change, id, :item, :reviewer, concerned FROM ({definition.CONCERNED})",
        values,
    )
    reviewed = f"IN (SELECT item_id {flagged})" if item_id is None else "= :item"
    if reviewer != SKIPPED:
        db.run(f"UPDATE items SET reviewed_at = :now WHERE id {reviewed}", values)


def keep_in_backlog(db: Database, now: float, message_ids: Collection[int]) -> None:
    """Their reviews so far clear flags only: they still wait as messages of their own."""
    db.run(
        f"UPDATE reviews SET concerned = 0 WHERE message_id IN {json_list()} AND active",
        [to_json(list(message_ids))],
    )
    definition.refresh(db, now, message_ids)


def dismissed(db: Database, message_ids: Collection[int], reviewers: Collection[str]) -> set[int]:
    """Those that one of these reviewers has reviewed for every item and the backlog."""
    return set(
        db.column(
            f"""SELECT message_id FROM reviews WHERE message_id IN {json_list()} AND active
            AND item_id IS NULL AND reviewer IN {json_list()}""",
            [to_json(list(message_ids)), to_json(list(reviewers))],
        )
    )


def message_of(db: Database, review_id: int) -> int:
    return int(db.value("SELECT message_id FROM reviews WHERE id = ?", [review_id]))


def ids_for_item(db: Database, item_id: int) -> list[int]:
    """The reviews that were made by changes to this item, and for it alone."""
    return db.column(
        """SELECT r.id FROM changes c CROSS JOIN reviews r ON r.change_id = c.id
        WHERE c.item_id = ?1 AND r.item_id = ?1""",
        [item_id],
    )


def take_back(db: Database, now: float, after_change_id: int, message_ids: Collection[int]) -> None:
    """Delete what later changes of the open transaction have recorded for these messages."""
    reopened = db.column(
        f"""DELETE FROM reviews WHERE change_id > ? AND +message_id IN {json_list()}
        RETURNING message_id""",
        [after_change_id, to_json(list(message_ids))],
    )
    definition.refresh(db, now, reopened)


def none_since(db: Database, message_ids: list[int], since: float) -> list[int]:
    """Those with no later review, not even one that was undone."""
    return db.column(
        """SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM reviews r
            CROSS JOIN changes c ON c.id = r.change_id WHERE r.message_id = value AND c.at > ?)""",
        [to_json(message_ids), since],
    )


def read_for_an_item(db: Database, message_ids: Collection[int]) -> list[int]:
    """Those that the owner has reviewed as news of some item."""
    return db.column(
        f"""SELECT message_id FROM reviews WHERE message_id IN {json_list()}
        AND active AND reviewer = 'owner' AND item_id IS NOT NULL""",
        [to_json(list(message_ids))],
    )
