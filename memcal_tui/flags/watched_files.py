"""When the file behind each watched thread was last written. Call inside a write transaction."""

from memcal_tui.clock import DAY
from memcal_tui.flags import holes, touches
from memcal_tui.store import lapse
from memcal_tui.store.database import Database

STALE_SECONDS = 7 * DAY


def note_written(db: Database, now: float, written_at: dict[int, float | None]) -> None:
    """By thread. None says that the file is gone."""
    changed = [
        thread_id
        for thread_id, at in written_at.items()
        if db.run(
            """INSERT INTO thread_files (thread_id, written_at, gone_at)
            VALUES (?1, ?2, iif(?2 IS NULL, ?3, NULL)) ON CONFLICT DO UPDATE
            SET written_at = ?2, gone_at = excluded.gone_at WHERE written_at IS NOT ?2""",
            [thread_id, at, now],
        ).rowcount
    ]
    touches.touch_linked(db, changed, now - 30 * DAY)


def forget(db: Database, source_id: int) -> None:
    """For a source that starts over, and will report its files afresh."""
    db.run(
        """DELETE FROM thread_files
        WHERE (SELECT source_id FROM threads WHERE id = thread_id) = ?""",
        [source_id],
    )


def open_stale(db: Database, now: float, source_id: int) -> None:
    """A hole for each item whose file is gone or has gone stale, once for each time it does."""
    if not db.value("SELECT 1 FROM thread_files"):
        return
    item_ids = db.column(
        f"""SELECT DISTINCT e.id FROM items e CROSS JOIN links l ON l.item_id = e.id
        CROSS JOIN thread_files f ON f.thread_id = l.thread_id
        CROSS JOIN threads t ON t.id = f.thread_id
        WHERE {lapse.current()} AND t.source_id = :source
        AND coalesce(f.gone_at, f.written_at + :stale) <= :now
        AND NOT EXISTS (SELECT 1 FROM holes WHERE item_id = e.id AND cause = 'stale file'
            AND at >= coalesce(f.gone_at, f.written_at + :stale))""",
        {"now": now, "source": source_id, "stale": STALE_SECONDS},
    )
    holes.open_for_items(db, now, item_ids, "stale file")
