"""Holes: something that an event rests on went unread. Call inside a write transaction."""

from collections.abc import Collection
from typing import Literal

from memcal_tui.ledger import links
from memcal_tui.store.database import Database, each, to_json

Cause = Literal["excluded", "purged", "unreadable", "restored", "re-added", "cut-off", "stale file"]


def open_in_threads(db: Database, now: float, threads: Collection[int], cause: Cause) -> None:
    """For every event that is linked to one of these threads."""
    linked = f"SELECT DISTINCT event_id FROM links WHERE thread_id IN {each()}"
    open_for_events(db, now, db.column(linked, [to_json(list(threads))]), cause)


def open_for_events(db: Database, now: float, event_ids: Collection[int], cause: Cause) -> None:
    listed = to_json(list(event_ids))
    db.run(
        f"""INSERT INTO holes (event_id, cause, at) SELECT e.id, ?2, ?3 FROM events e
        WHERE e.id IN {each("?1")} AND e.lapses_at >= ?3
        AND NOT EXISTS (SELECT 1 FROM holes WHERE event_id = e.id AND cause = ?2 AND active)""",
        [listed, cause, now],
    )
    links.touch_events(db, f"id IN {each()}", [listed])
