"""Leads: flagged messages that the gate scores as news of one item. They clear nothing."""

from collections.abc import Collection

import msgspec

from memcal_tui.store.database import Database, from_json, json_list, to_json


class Lead(msgspec.Struct, frozen=True):
    message_id: int
    item_id: int
    thread_id: int
    score: float
    reasons: list[str]


def open_leads(db: Database, item_id: int | None = None, limit: int = -1) -> list[Lead]:
    """Of one item or of all, by either kind of link. The best come first, then the newest."""
    rows = db.rows(
        f"""SELECT n.message_id, n.item_id, f.thread_id, n.score, n.reasons FROM nominations n
        CROSS JOIN flags f ON f.message_id = n.message_id AND f.item_id = n.item_id
        WHERE n.is_lead AND f.link != 'checked' {"" if item_id is None else "AND n.item_id = :item"}
        ORDER BY n.score DESC, n.message_id DESC, n.item_id LIMIT :limit""",
        {"item": item_id, "limit": limit},
    )
    return [Lead(row[0], row[1], row[2], row[3], from_json(row[4])) for row in rows]


def open_notices(db: Database, limit: int) -> list[int]:
    """Unreviewed messages that may hold a new plan, whatever their thread's rung. The best first.

    Leads are left out, and so is what an item already cites.
    """
    return db.column(
        """SELECT s.message_id FROM open_threads o CROSS JOIN scores s ON s.thread_id = o.thread_id
        CROSS JOIN backlog b ON b.message_id = s.message_id
        WHERE s.plan >= (SELECT notice FROM gate_state)
        AND NOT EXISTS (SELECT 1 FROM citations WHERE message_id = s.message_id AND active)
        AND NOT EXISTS (SELECT 1 FROM nominations n CROSS JOIN flags f USING (message_id, item_id)
            WHERE n.message_id = s.message_id AND n.is_lead AND f.link != 'checked')
        ORDER BY s.plan DESC, s.message_id DESC LIMIT ?""",
        [limit],
    )


def likely_plans(db: Database, message_ids: Collection[int]) -> list[int]:
    """Those that score as a new plan, leads included."""
    return db.column(
        f"""SELECT message_id FROM scores WHERE message_id IN {json_list()}
        AND plan >= (SELECT notice FROM gate_state)""",
        [to_json(list(message_ids))],
    )


def notice_reason(db: Database, thread_id: int) -> int | None:
    """The unreviewed message that put the thread on notice. None if it is not on notice."""
    message_id: int | None = db.value(
        """SELECT s.message_id FROM open_threads o CROSS JOIN scores s ON s.thread_id = o.thread_id
        CROSS JOIN backlog b ON b.message_id = s.message_id
        WHERE o.thread_id = ? AND o.rung = 'notice' ORDER BY s.plan DESC LIMIT 1""",
        [thread_id],
    )
    return message_id
