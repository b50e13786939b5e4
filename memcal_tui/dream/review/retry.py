"""Narrows failed calls down to the thread at fault, so that it cannot starve the others."""

import msgspec
from sqlmodel import select

from memcal_tui.dream.records import Call, run_records
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.dream_tables import DreamTroubleRow

MOST_THREADS, MOST_MESSAGES = 20, 150
_SPLIT_INTO = 4
_TROUBLES = select(DreamTroubleRow)


class Limit(msgspec.Struct, frozen=True):
    most_threads: int = MOST_THREADS
    most_messages: int = MOST_MESSAGES
    last: bool = False
    """It failed on its own, and not in an outage, in this run or the one before."""


def limits(db: Database, run_id: int) -> dict[int, Limit]:
    with orm.session(db) as session:
        rows = session.exec(_TROUBLES).all()
    since = (rows and run_records.dream_before(db, run_id)) or run_id
    return {
        row.thread_id: Limit(
            row.most_threads, row.most_messages, (row.failed_alone_in or 0) >= since
        )
        for row in rows
    }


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
    halved = alone and can_be_narrowed(call)
    at_fault = alone and not halved and call.fault != "busy"
    with orm.session(db) as session:
        for part in call.parts:
            session.merge(
                DreamTroubleRow(
                    thread_id=part.thread,
                    most_threads=max(len(call.parts) // _SPLIT_INTO, 1),
                    most_messages=len(part.messages) // 2 if halved else MOST_MESSAGES,
                    failed_alone_in=call.run_id if at_fault else None,
                )
            )


def note_success(db: Database, thread_id: int) -> None:
    db.run("DELETE FROM dream_troubles WHERE thread_id = ?", [thread_id])
