"""Reads of the `threads` table, and its rules. `ingest.batch_threads` makes and joins threads."""

from collections.abc import Iterable

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.store.database import Database, Parameters, json_list, to_json
from memcal_tui.store.visibility import THREAD_HIDDEN


class StoredThread(msgspec.Struct, frozen=True, array_like=True):
    id: int
    name: str
    source_id: int
    source: str
    rule: str | None
    platform_muted: bool
    hidden: bool
    joined_into: int | None


def get(db: Database, thread_id: int) -> StoredThread | None:
    return by_ids(db, [thread_id]).get(thread_id)


def by_ids(db: Database, thread_ids: Iterable[int]) -> dict[int, StoredThread]:
    """In order of id, hidden ones included."""
    found = _select(db, f"t.id IN {json_list()} ORDER BY t.id", [to_json(list(thread_ids))])
    return {thread.id: thread for thread in found}


def matching(db: Database, typed: str, limit: int) -> list[StoredThread]:
    """Threads of outside messages whose id or name holds this text, newest first."""
    condition = """t.joined_into IS NULL AND s.origin != 'own'
        AND instr(lower('T' || t.id || ' ' || t.name), lower(?)) ORDER BY t.id DESC LIMIT ?"""
    return _select(db, condition, [typed, limit])


def hidden(db: Database) -> list[StoredThread]:
    """The muted and excluded threads, by name."""
    return _select(db, f"{THREAD_HIDDEN} ORDER BY t.name")


def newest_id(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM threads"))


def set_rule(db: Database, thread_id: int, rule: str) -> None:
    db.run("UPDATE threads SET rule = ? WHERE id = ?", [rule, thread_id])


def current_id(db: Database, thread_id: int) -> int:
    """Follows joins, so that a thread id that was given out goes on working."""
    while row := db.row("SELECT joined_into FROM threads WHERE id = ?", [thread_id]):
        if row[0] is None:
            return thread_id
        thread_id = row[0]
    raise Refusal(f"There is no thread T{thread_id}. Use an id from the brief or from a message.")


def _select(db: Database, condition: str, parameters: Parameters = ()) -> list[StoredThread]:
    rows = db.rows(
        f"""SELECT t.id, t.name, s.id, s.name, t.rule, t.platform_muted, {THREAD_HIDDEN},
            t.joined_into
        FROM threads t CROSS JOIN sources s ON s.id = t.source_id WHERE {condition}""",
        parameters,
    )
    return msgspec.convert(rows, list[StoredThread], strict=False)
