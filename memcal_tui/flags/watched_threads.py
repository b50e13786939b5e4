"""How each thread that an item rests on is watched."""

import msgspec

from memcal_tui.flags.unwatched import Origin
from memcal_tui.flags.watched_files import GONE_AT, WRITTEN_AT
from memcal_tui.store.database import Database
from memcal_tui.store.visibility import THREAD_HIDDEN


class WatchedThread(msgspec.Struct, frozen=True, gc=False):
    source: str
    hidden: bool
    since_message_id: int
    file_written_at: float | None
    file_gone_at: float | None
    origin: Origin | None
    """Where it came from, if its source has not brought it."""


def under(db: Database, item_id: int) -> list[WatchedThread]:
    rows = db.rows(
        f"""SELECT s.name, {THREAD_HIDDEN}, l.since_message, {WRITTEN_AT}, {GONE_AT}, u.origin
        FROM links l
        CROSS JOIN threads t ON t.id = l.thread_id CROSS JOIN sources s ON s.id = t.source_id
        LEFT JOIN unwatched_threads u ON u.thread_id = l.thread_id WHERE l.item_id = ?""",
        [item_id],
    )
    return [WatchedThread(*row) for row in rows]
