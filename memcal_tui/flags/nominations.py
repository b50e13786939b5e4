"""Nominations: what the gate takes a message to be about. Outside the item's own threads, a
nomination is a possible link.
"""

from collections.abc import Collection

import msgspec

from memcal_tui.flags import definition
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, from_json, json_list, to_json


class Nomination(msgspec.Struct, frozen=True):
    message_id: int
    item_id: int
    score: float
    reasons: list[str]
    is_lead: bool = True


class IdleNomination(msgspec.Struct, frozen=True):
    """It raises no flag, and its message has left the backlog."""

    message_id: int
    item_id: int
    is_current: bool


def of_item(db: Database, item_id: int, message_ids: Collection[int]) -> list[Nomination]:
    """The best first."""
    rows = db.rows(
        f"""SELECT message_id, score, reasons, is_lead FROM nominations
        WHERE item_id = ? AND message_id IN {json_list()} ORDER BY score DESC""",
        [item_id, to_json(list(message_ids))],
    )
    return [Nomination(row[0], item_id, row[1], from_json(row[2]), bool(row[3])) for row in rows]


def newest_messages(db: Database, item_ids: Collection[int], limit: int = -1) -> list[int]:
    return db.column(
        f"""SELECT message_id FROM nominations WHERE item_id IN {json_list()}
        ORDER BY 1 DESC LIMIT ?""",
        [to_json(list(item_ids)), limit],
    )


def replace(db: Database, now: float, message_ids: list[int], wanted: list[Nomination]) -> None:
    """Make `wanted` the nominations of these messages, and refresh their flags."""
    # A lapsed item is no longer scored, so its possible links stay as they are until reviewed.
    removed = db.rows(
        f"""DELETE FROM nominations WHERE message_id IN {json_list()}
        AND NOT EXISTS (SELECT 1 FROM items e WHERE e.id = item_id AND {lapse.lapsed("e", "?")})
        RETURNING message_id, item_id""",
        [to_json(message_ids), now],
    )
    if not (removed or wanted):
        return
    db.insert_rows(
        "INSERT OR IGNORE INTO nominations (message_id, item_id, score, reasons, is_lead)",
        "(?, ?, ?, ?, ?)",
        [
            (new.message_id, new.item_id, new.score, to_json(new.reasons), int(new.is_lead))
            for new in wanted
        ],
    )
    differing = set(removed) ^ {(new.message_id, new.item_id) for new in wanted}
    definition.refresh(db, now, {message_id for message_id, _ in differing})


def idle(db: Database, now: float) -> list[IdleNomination]:
    rows = db.rows(
        f"""SELECT n.message_id, n.item_id, {lapse.current("e", "?")}
        FROM nominations n CROSS JOIN items e ON e.id = n.item_id
        WHERE NOT EXISTS (SELECT 1 FROM backlog WHERE message_id = n.message_id) AND NOT EXISTS (
            SELECT 1 FROM flags WHERE message_id = n.message_id AND item_id = n.item_id)""",
        [now],
    )
    return [IdleNomination(*row) for row in rows]


def drop(db: Database, unneeded: list[IdleNomination]) -> None:
    db.run_many(
        "DELETE FROM nominations WHERE message_id = ? AND item_id = ?",
        [(nomination.message_id, nomination.item_id) for nomination in unneeded],
    )


def drop_orphans(db: Database) -> None:
    """Those of merged or withdrawn items."""
    db.run("DELETE FROM nominations WHERE (SELECT lapses_at FROM items WHERE id = item_id) IS NULL")


def erase(db: Database, message_ids: Collection[int]) -> None:
    listed = [to_json(list(message_ids))]
    db.run(f"DELETE FROM nominations WHERE message_id IN {json_list()}", listed)


def forget_reasons(db: Database, message_ids: Collection[int]) -> None:
    """Reasons quote a message and its thread. The gate is asked to give them anew."""
    listed = [to_json(list(message_ids))]
    db.run(f"UPDATE nominations SET reasons = '[]' WHERE message_id IN {json_list()}", listed)
    db.run(
        f"""INSERT OR IGNORE INTO unscored (message_id)
        SELECT message_id FROM nominations WHERE message_id IN {json_list()}""",
        listed,
    )
