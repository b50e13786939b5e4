"""When the file behind each watched thread was last written. Call inside a write transaction."""

from collections.abc import Collection

from memcal_tui.clock import DAY
from memcal_tui.flags import holes, touches
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

STALE_SECONDS = 7 * DAY
_SHOWN_SECONDS = 30 * DAY
_FILES = """(SELECT written_at, gone_at FROM thread_files WHERE thread_id = t.id
    UNION ALL SELECT d.written_at, d.gone_at FROM maildir_threads i CROSS JOIN maildirs d
    ON d.source_id = t.source_id AND d.name = i.name WHERE i.thread_id = t.id)"""
WRITTEN_AT = f"(SELECT max(written_at) FROM {_FILES})"
"""SQL for when the newest of the files that bring thread `t` was written."""
GONE_AT = f"(SELECT iif(count(written_at), NULL, max(gone_at)) FROM {_FILES})"
"""SQL for when the last of them went, if none is left."""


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
    touches.touch_linked(db, changed, now - _SHOWN_SECONDS)


def note_in_maildirs(db: Database, threads: Collection[tuple[int, str]]) -> None:
    """Each thread's id, with the name of a Maildir that has brought it."""
    db.insert_rows("INSERT OR IGNORE INTO maildir_threads", "(?, ?)", sorted(threads))
    touches.touch_linked(db, {thread_id for thread_id, _ in threads})


def note_maildirs(db: Database, now: float, source_id: int, written_at: dict[str, float]) -> None:
    """By name. Any other Maildir of the source is gone."""
    stored = "SELECT name, written_at FROM maildirs WHERE source_id = ?"
    known: dict[str, float | None] = dict(db.rows(stored, [source_id]))
    changed = [name for name in {*known, *written_at} if known.get(name) != written_at.get(name)]
    if not changed:
        return
    db.run_many(
        """INSERT OR REPLACE INTO maildirs (source_id, name, written_at, gone_at)
        VALUES (?1, ?2, ?3, iif(?3 IS NULL, ?4, NULL))""",
        [(source_id, name, written_at.get(name), now) for name in changed],
    )
    linked = db.column(
        f"""SELECT l.thread_id FROM items e CROSS JOIN links l ON l.item_id = e.id
        CROSS JOIN maildir_threads i ON i.thread_id = l.thread_id
        WHERE {lapse.current("e", "?")} AND i.name IN {json_list()}""",
        [now - _SHOWN_SECONDS, to_json(changed)],
    )
    touches.touch_linked(db, linked, now - _SHOWN_SECONDS)


def move(db: Database, from_thread_id: int, to_thread_id: int) -> None:
    """For threads that are joined. Other files name all their threads again, but not a Maildir."""
    db.run(
        "UPDATE OR REPLACE maildir_threads SET thread_id = ? WHERE thread_id = ?",
        [to_thread_id, from_thread_id],
    )


def forget(db: Database, source_id: int) -> None:
    """For a source that starts over, and will report its files afresh."""
    of_source = "(SELECT source_id FROM threads WHERE id = thread_id) = ?"
    for table in "thread_files", "maildir_threads":
        db.run(f"DELETE FROM {table} WHERE {of_source}", [source_id])
    db.run("DELETE FROM maildirs WHERE source_id = ?", [source_id])


def open_stale(db: Database, now: float, source_id: int) -> None:
    """A hole for each item whose file is gone or has gone stale, once for each time it does."""
    if not db.value("SELECT 1 FROM thread_files UNION ALL SELECT 1 FROM maildirs"):
        return
    unread_since = f"coalesce({WRITTEN_AT} + :stale, {GONE_AT})"
    item_ids = db.column(
        f"""SELECT DISTINCT e.id FROM items e CROSS JOIN links l ON l.item_id = e.id
        CROSS JOIN threads t ON t.id = l.thread_id
        WHERE {lapse.current()} AND t.source_id = :source AND {unread_since} <= :now
        AND NOT EXISTS (SELECT 1 FROM holes WHERE item_id = e.id AND cause = 'stale file'
            AND at >= {unread_since})""",
        {"now": now, "source": source_id, "stale": STALE_SECONDS},
    )
    holes.open_for_items(db, now, item_ids, "stale file")
