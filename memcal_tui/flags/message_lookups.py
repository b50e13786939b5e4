"""What links and holes need to know of messages. `archive` lies above, so it cannot be asked."""

from collections.abc import Mapping

from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import visible


def earliest_cited(db: Database, cited_for: Mapping[int, int]) -> list[tuple[int, int, float, int]]:
    """For each item and each thread that it cites: their ids, the first time and first message.

    `cited_for` leads from the items whose citations count to the items that they count for.
    """
    return db.rows(
        """SELECT j.value, m.thread_id, min(m.sent_at), min(m.id) FROM json_each(?) j
        CROSS JOIN citations c ON c.item_id = CAST(j.key AS INTEGER)
        CROSS JOIN messages m ON m.id = c.message_id
        WHERE c.active AND m.kind != 'turn' GROUP BY 1, 2""",
        [to_json(cited_for)],
    )


def cited_external_ids(db: Database, now: float, source_name: str) -> list[str]:
    """The source's messages that the evidence of current items cites, merged ones included."""
    return db.column(
        f"""WITH RECURSIVE current(id) AS (SELECT id FROM items e WHERE {lapse.current("e", "?")}
            UNION SELECT e.id FROM current CROSS JOIN items e ON e.merged_into = current.id)
        SELECT DISTINCT m.external_id FROM current CROSS JOIN citations c ON c.item_id = current.id
        CROSS JOIN messages m ON m.id = c.message_id CROSS JOIN sources s ON s.id = m.source_id
        WHERE c.active AND {visible()} AND s.name = ?""",
        [now, source_name],
    )


def calendar_uids(db: Database, thread_ids: list[int]) -> list[str]:
    return db.column(
        f"SELECT external_id FROM messages WHERE thread_id IN {json_list()} AND +kind = 'calendar'",
        [to_json(thread_ids)],
    )


def ends_in_known_deletion(db: Database, thread_id: int, before: float) -> bool:
    """Whether its last message is a calendar's deletion that arrived by then, or raises a flag."""
    return bool(
        db.value(
            """SELECT kind = 'calendar' AND deleted
                AND (arrived_at <= ? OR EXISTS (SELECT 1 FROM flags WHERE message_id = m.id))
            FROM messages m WHERE thread_id = ? ORDER BY id DESC LIMIT 1""",
            [before, thread_id],
        )
    )
