"""Looks up threads by their keys, which are sealed once a thread is purged or excluded."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from memcal_tui.archive.privacy.fingerprints import SEALED, sealed
from memcal_tui.archive.privacy.thread_names import PURGED_NAME
from memcal_tui.store.database import Database, json_list, to_json


class SameThread(NamedTuple):
    id: int
    name: str
    rule: str | None


def spelled_out(key: str) -> str:
    """A source's key or id in printable characters."""
    return key if key.isprintable() else key.encode("unicode_escape").decode()


def of_thread(db: Database, thread_id: int) -> list[str]:
    return db.column("SELECT key FROM thread_keys WHERE thread_id = ?", [thread_id])


def add(db: Database, source_id: int, thread_ids: Mapping[str, int]) -> None:
    rows = [(source_id, key, thread_id) for key, thread_id in thread_ids.items()]
    db.insert_rows("INSERT INTO thread_keys (source_id, key, thread_id)", "(?, ?, ?)", rows)


def thread_ids(db: Database, source_id: int, keys: Collection[str]) -> dict[str, int]:
    """The thread of each key that this source knows."""
    query = f"SELECT key, thread_id FROM thread_keys WHERE source_id = ? AND key IN {json_list()}"
    found: dict[str, int] = dict(db.rows(query, [source_id, to_json(list(keys))]))
    has_sealed = "SELECT 1 FROM thread_keys WHERE source_id = ? AND key > ? AND key < ' '"
    if len(found) < len(keys) and db.value(has_sealed, [source_id, SEALED]):
        plain = {sealed(key): key for key in keys if key not in found}
        for key, thread_id in db.rows(query, [source_id, to_json(list(plain))]):
            found[plain[key]] = thread_id
    return found


def in_any_source(db: Database, keys: Collection[str], name: str) -> list[SameThread]:
    """The threads that are this conversation.

    A bare key such as `1` needs the name too. A mail's id or a chat's address does not.
    """
    unique = [key for key in keys if "@" in key]
    rows = db.rows(
        f"""SELECT DISTINCT t.id, t.name, t.rule FROM sources s
        CROSS JOIN thread_keys k ON k.source_id = s.id AND k.key IN {json_list(":keys")}
        CROSS JOIN threads t ON t.id = k.thread_id
        WHERE t.name IN (:name, :purged) OR k.key IN {json_list(":unique")}
        OR EXISTS (SELECT 1 FROM thread_names WHERE thread_id = t.id AND name = :name)""",
        {
            "keys": to_json([*keys, *map(sealed, keys)]),
            "unique": to_json([*unique, *map(sealed, unique)]),
            "name": name,
            "purged": PURGED_NAME,
        },
    )
    return [SameThread(*row) for row in rows]


def seal(db: Database, thread_id: int) -> None:
    db.run_many(
        """UPDATE OR REPLACE thread_keys SET key = ?1
        WHERE source_id = (SELECT source_id FROM threads WHERE id = ?2) AND key = ?3""",
        [(sealed(key), thread_id, key) for key in of_thread(db, thread_id)],
    )
