"""Owns `expiries` and `expired_messages`: when messages are to go, and which have gone.

Every operation asks `any_due`, so this module imports nothing that a turn would not.
"""

from collections.abc import Collection, Iterable, Mapping

from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import visible

_SCHEDULE = "INSERT INTO expiries (message_id, expires_at)"
_EARLIEST = "ON CONFLICT DO UPDATE SET expires_at = min(expires_at, excluded.expires_at)"
_MARK = "INSERT INTO expired_messages (source_id, external_id, known_through, was_muted)"
_LATEST = "ON CONFLICT DO UPDATE SET known_through = max(known_through, excluded.known_through)"
_OF_MESSAGE = "x.source_id = m.source_id AND x.external_id = m.external_id"


def any_due(db: Database, now: float, *, cited: bool = False) -> bool:
    """With `cited`, only messages that some change cites count."""
    citing = "CROSS JOIN citations USING (message_id)" if cited else ""
    return bool(db.value(f"SELECT 1 FROM expiries {citing} WHERE expires_at <= ? LIMIT 1", [now]))


def rewrite_is_due(db: Database, now: float) -> bool:
    """Whether the files hold expired text that is to be cleared out of them now."""
    return bool(db.value("SELECT 1 FROM unfinished_purges WHERE not_before <= ?", [now]))


def count_waiting(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM expiries"))


def times_of(db: Database, message_ids: Collection[int]) -> dict[int, float]:
    """For those that have a timer."""
    timed = f"SELECT message_id, expires_at FROM expiries WHERE message_id IN {json_list()}"
    return dict(db.rows(timed, [to_json(list(message_ids))]))


def schedule(db: Database, source_id: int, times: Iterable[tuple[str, float]]) -> None:
    """By the source's own ids. An earlier time stands."""
    db.run_many(
        f"""{_SCHEDULE} SELECT id, ?3 FROM messages m WHERE source_id = ?1 AND external_id = ?2
        AND {visible(to_owner=True)} {_EARLIEST}""",
        ((source_id, *time) for time in times),
    )


def take_due(db: Database, until: float) -> list[int]:
    """Strike off the messages that are due. Returns them, with their other versions."""
    due = db.column("DELETE FROM expiries WHERE expires_at <= ? RETURNING message_id", [until])
    versions = db.column(
        f"""SELECT DISTINCT m.id FROM messages x CROSS JOIN messages m ON {_OF_MESSAGE}
        WHERE x.id IN {json_list()}""",
        [to_json(due)],
    )
    db.run(f"DELETE FROM expiries WHERE message_id IN {json_list()}", [to_json(versions)])
    return versions


def mark_stored(db: Database, message_ids: list[int]) -> None:
    """Call before they are erased."""
    db.run(
        f"""{_MARK} SELECT source_id, external_id, sent_at, hidden FROM messages m
        WHERE id IN {json_list()} AND {visible(to_owner=True)} {_LATEST}""",
        [to_json(message_ids)],
    )


def mark_unstored(db: Database, source_id: int, known_through: Mapping[str, float]) -> None:
    rows = ((source_id, *known) for known in known_through.items())
    was_hidden = "SELECT 1 FROM messages WHERE source_id = ?1 AND external_id = ?2 AND hidden"
    db.run_many(f"{_MARK} VALUES (?1, ?2, ?3, EXISTS ({was_hidden})) {_LATEST}", rows)


def any_gone(db: Database, source_id: int) -> bool:
    return bool(db.value("SELECT 1 FROM expired_messages WHERE source_id = ?", [source_id]))


def gone(db: Database, source_id: int, external_ids: Collection[str]) -> dict[str, float]:
    """Those that have expired, each with the source time of its last known version."""
    known = f"""SELECT external_id, known_through FROM expired_messages
        WHERE source_id = ? AND external_id IN {json_list()}"""
    return dict(db.rows(known, [source_id, to_json(list(external_ids))]))


def expired_unmuted(db: Database, message_ids: Collection[int]) -> list[int]:
    """Those that were erased by their timer alone, and that the owner had not hidden."""
    return db.column(
        f"""SELECT m.id FROM messages m CROSS JOIN expired_messages x ON {_OF_MESSAGE}
        WHERE m.id IN {json_list()} AND NOT x.was_muted""",
        [to_json(list(message_ids))],
    )


def carry(current: Database, restored: Database, source_ids: Mapping[int, int]) -> None:
    """A backup can be older than a timer. `source_ids` leads from current ids to its own."""
    for source_id, same_id in source_ids.items():
        waiting = """SELECT m.external_id, e.expires_at FROM expiries e
            CROSS JOIN messages m ON m.id = e.message_id WHERE m.source_id = ?"""
        schedule(restored, same_id, current.rows(waiting, [source_id]))
        expired = """SELECT ?, external_id, known_through, was_muted FROM expired_messages
            WHERE source_id = ?"""
        rows = current.rows(expired, [same_id, source_id])
        restored.run_many(f"{_MARK} VALUES (?, ?, ?, ?) {_LATEST}", rows)
