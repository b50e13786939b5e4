"""The backlog of unreviewed messages, and the threads that they are in. `definition` fills it."""

from typing import Literal

import msgspec

from memcal_tui.store.database import Database

Rung = Literal["possible", "notice", "quiet"]


class OpenThread(msgspec.Struct, frozen=True):
    thread_id: int
    messages: int
    newest_message_id: int
    rung: Rung
    score: float


def size(db: Database) -> int:
    return int(db.value("SELECT total(messages) FROM open_threads"))


def in_thread(db: Database, thread_id: int, limit: int = -1) -> list[int]:
    """Message ids, the oldest first."""
    return db.column(
        "SELECT message_id FROM backlog WHERE thread_id = ? ORDER BY 1 LIMIT ?", [thread_id, limit]
    )


def count_in_thread(db: Database, thread_id: int) -> int:
    return int(db.value("SELECT count(*) FROM backlog WHERE thread_id = ?", [thread_id]))


def newest(db: Database, limit: int = -1) -> list[int]:
    return db.column("SELECT message_id FROM backlog ORDER BY 1 DESC LIMIT ?", [limit])


def search(db: Database, query: str, limit: int) -> list[int]:
    """The newest that match a full-text query. It gives up after 20 times as many matches."""
    if not (oldest := db.value("SELECT min(message_id) FROM backlog")):
        return []
    return db.column(
        """SELECT message_id FROM (SELECT rowid AS found FROM message_words
            WHERE message_words MATCH ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?)
        CROSS JOIN backlog ON message_id = found LIMIT ?""",
        [query, oldest, 20 * limit, limit],
    )


def open_threads(db: Database, named: str = "", limit: int = -1) -> list[OpenThread]:
    """Those whose name holds `named`. Likely new plans come first, then the latest arrivals."""
    # `newest` only ever grows, so it can name a message that has expired or been muted since.
    rows = db.rows(
        """SELECT o.thread_id, o.messages,
        (SELECT max(message_id) FROM backlog WHERE thread_id = o.thread_id), o.rung, o.score
        FROM open_threads o CROSS JOIN threads t ON t.id = o.thread_id
        WHERE instr(lower(t.name), lower(?)) ORDER BY o.rung != 'notice', o.newest DESC LIMIT ?""",
        [named, limit],
    )
    return [OpenThread(*row) for row in rows]


def set_rungs(db: Database, rungs: dict[int, tuple[Rung, float]]) -> None:
    """By thread, each with the score that orders it on its rung."""
    db.run_many(
        "UPDATE open_threads SET rung = ?, score = ? WHERE thread_id = ?",
        [(rung, score, thread_id) for thread_id, (rung, score) in rungs.items()],
    )


def drop_thread(db: Database, thread_id: int) -> None:
    """Before its messages move to another thread. Refresh them afterwards."""
    db.run("DELETE FROM backlog WHERE thread_id = ?", [thread_id])
