"""Narrows failed calls down to the thread at fault, so that it cannot starve the others."""

import msgspec

from memcal_tui.dream.records import Call
from memcal_tui.store.database import Database

MOST_THREADS, MOST_MESSAGES = 20, 150
_SPLIT_INTO = 4


class Limit(msgspec.Struct, frozen=True):
    most_threads: int = MOST_THREADS
    most_messages: int = MOST_MESSAGES
    last: bool = False
    """It failed on its own, and not in an outage, in this run or the one before."""


def limits(db: Database, run: int) -> dict[int, Limit]:
    rows = db.rows(
        """SELECT thread_id, most_threads, most_messages, coalesce(failed_alone_in >= coalesce(
            (SELECT max(id) FROM dream_runs WHERE id < ?1 AND cause != 'draft'), ?1), 0)
        FROM dream_troubles""",
        [run],
    )
    return {thread: Limit(*limit) for thread, *limit in rows}


def can_be_narrowed(call: Call) -> bool:
    """Whether less of it is worth another call tonight."""
    if call.state != "failed" or call.fault == "setup":
        return False
    if call.is_closing:
        return call.fault in ("size", "cut") and len(call.events) > 2
    return len(call.parts) > 1 or (
        call.fault in ("size", "cut") and len(call.parts[0].messages) > 1
    )


def note_failure(db: Database, call: Call) -> None:
    if call.fault == "setup":
        return
    alone = len(call.parts) == 1
    for part in call.parts:
        halved = alone and can_be_narrowed(call)
        db.run(
            "INSERT OR REPLACE INTO dream_troubles VALUES (?, ?, ?, ?)",
            [
                part.thread,
                max(len(call.parts) // _SPLIT_INTO, 1),
                len(part.messages) // 2 if halved else MOST_MESSAGES,
                call.run_id if alone and not halved and call.fault != "busy" else None,
            ],
        )


def note_success(db: Database, thread: int) -> None:
    db.run("DELETE FROM dream_troubles WHERE thread_id = ?", [thread])
