"""Threads that are filed under a live source's name, but which its present account never brought.

Call inside a write transaction.
"""

from collections.abc import Collection
from typing import Literal

from memcal_tui.flags import holes, message_lookups, touches
from memcal_tui.store.database import Database, json_list, to_json

Origin = Literal["import", "earlier setup"]


def mark_source(
    db: Database, now: float, source_id: int, origin: Origin, unread_since: float | None = None
) -> None:
    """All its threads. With `unread_since`, each is due a hole unless it is read again whole."""
    db.run(
        """INSERT INTO unwatched_threads (thread_id, source_id, origin, unread_since)
        SELECT id, source_id, ?2, ?3 FROM threads WHERE source_id = ?1 ON CONFLICT DO NOTHING""",
        [source_id, origin, unread_since],
    )
    touches.touch_unlapsed(db, unread_since or now)


def mark_imported(db: Database, source_id: int, after_thread_id: int) -> None:
    """The threads that an import has just made, if it shares a live source's name."""
    db.run(
        """INSERT INTO unwatched_threads (thread_id, source_id, origin)
        SELECT id, source_id, 'import' FROM threads WHERE id > ?1 AND source_id = ?2
        AND (SELECT origin FROM sources WHERE id = ?2) = 'live'""",
        [after_thread_id, source_id],
    )


def any_in(db: Database, source_id: int) -> bool:
    return bool(db.value("SELECT 1 FROM unwatched_threads WHERE source_id = ?", [source_id]))


def imported_uids(db: Database, source_id: int) -> list[str]:
    """Entries that the live source never held, and so cannot have lost."""
    imported = "SELECT thread_id FROM unwatched_threads WHERE source_id = ? AND origin = 'import'"
    return message_lookups.calendar_uids(db, db.column(imported, [source_id]))


def brought(db: Database, now: float, thread_ids: Collection[int], whole: Collection[int]) -> None:
    """The live source has delivered these. `whole` are calendar entries: each tells all there is.

    Reading a conversation again cannot show what was deleted from it in between.
    """
    found = db.rows(
        f"""DELETE FROM unwatched_threads WHERE thread_id IN {json_list()}
        RETURNING thread_id, unread_since""",
        [to_json(list(thread_ids))],
    )
    _open_holes(db, now, [row for row in found if row[0] not in whole])
    touches.touch_linked(db, [thread_id for thread_id, _ in found])


def pass_completed(db: Database, now: float, source_id: int) -> None:
    """What a whole pass has not brought again may have been deleted in between."""
    # A deletion that was known before, or that flags its item, needs no hole.
    due = "source_id = ? AND unread_since IS NOT NULL"
    unread = db.rows(
        f"SELECT thread_id, unread_since FROM unwatched_threads WHERE {due}", [source_id]
    )
    missing = [row for row in unread if not message_lookups.ends_in_known_deletion(db, *row)]
    _open_holes(db, now, missing)
    db.run(f"UPDATE unwatched_threads SET unread_since = NULL WHERE {due}", [source_id])


def _open_holes(db: Database, now: float, threads: list[tuple[int, float | None]]) -> None:
    if due := {thread_id: since for thread_id, since in threads if since is not None}:
        holes.open_in_threads(db, now, due, "re-added", min(due.values()))
