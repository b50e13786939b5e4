"""Strong links follow from what an event's evidence cites."""

from collections.abc import Sequence

from memcal_tui.store.database import Database, json_list, to_json


def relink(db: Database, event: int, cited_for: Sequence[int]) -> bool:
    """Derive the event's links from the citations of `cited_for`. Says whether they changed."""
    wanted = db.rows(
        f"""SELECT m.thread_id, min(m.sent_at), min(m.id)
        FROM citations c CROSS JOIN messages m ON m.id = c.message_id
        WHERE c.item_id IN {json_list()} AND c.active AND m.kind != 'turn' GROUP BY 1 ORDER BY 1""",
        [to_json(cited_for)],
    )
    present = "SELECT thread_id, since_time, since_message FROM links WHERE item_id = ? ORDER BY 1"
    if wanted == db.rows(present, [event]):
        return False
    db.run("DELETE FROM links WHERE item_id = ?", [event])
    db.run_many(
        "INSERT INTO links (item_id, thread_id, since_time, since_message) VALUES (?, ?, ?, ?)",
        [(event, *link) for link in wanted],
    )
    return True


def cited_external_ids(db: Database, now: float, source_name: str) -> list[str]:
    """The source's messages that the evidence of unlapsed events cites, merged ones included."""
    return db.column(
        """WITH RECURSIVE current(id) AS (SELECT id FROM items WHERE lapses_at >= ?
            UNION SELECT e.id FROM current CROSS JOIN items e ON e.merged_into = current.id)
        SELECT DISTINCT m.external_id FROM current CROSS JOIN citations c ON c.item_id = current.id
        CROSS JOIN messages m ON m.id = c.message_id CROSS JOIN sources s ON s.id = m.source_id
        WHERE c.active AND NOT m.hidden AND s.name = ?""",
        [now, source_name],
    )


def touch_events(db: Database, where: str, parameters: Sequence[object] = ()) -> None:
    """Tell caches that something said about these events has changed."""
    db.run(
        f"UPDATE items SET touched = (SELECT max(touched) + 1 FROM items) WHERE {where}",
        parameters,
    )
