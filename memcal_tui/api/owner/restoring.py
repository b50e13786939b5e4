"""Carries into a restored database what the owner has hidden since, and marks what it loses."""

from collections.abc import Callable, Mapping

import msgspec

from memcal_tui.archive import people
from memcal_tui.archive.ingest import thread_keys
from memcal_tui.archive.privacy import erase, hiding, sender_rules, thread_names
from memcal_tui.archive.privacy.fingerprints import sealed
from memcal_tui.dream.records import call_records
from memcal_tui.flags import holes
from memcal_tui.home import Home
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.notes import fact_comparison, note_actions, remembering
from memcal_tui.store.database import Database, Row, is_damage, json_list, to_json
from memcal_tui.store.driver import sqlite3
from memcal_tui.store.visibility import PURGED, THREAD_HIDDEN
from memcal_tui.text import counted

_KEPT_OF_PURGED = ("purged_fingerprints", "purged_texts")
"""The tables, keyed by `message_id`, by which a purged text is known again."""


class Carried(msgspec.Struct):
    rules: int = 0
    purged: int = 0
    restricted: int = 0
    lifted_rules: int = 0
    """Rules that the backup has and the owner had lifted since. They hold again."""
    lost_events: int = 0
    warned_events: int = 0
    incomplete: bool = False
    """The replaced database was too damaged to tell all of this."""

    @property
    def explained(self) -> list[str]:
        counts = (
            (self.rules, "Kept {} made since the backup.", "privacy rule"),
            (self.restricted, "Kept {} restricted.", "note"),
            (self.purged, "Kept {} purged.", "message"),
            (self.lifted_rules, "Brought back {} that you had lifted. See 'memcal mute'.", "rule"),
            (self.lost_events, "Lost {} made since the backup.", "event"),
            (self.warned_events, "Flagged {} whose later news may be lost.", "event"),
        )
        lines = [line.format(counted(count, noun)) for count, line, noun in counts if count]
        if self.incomplete:
            lines.append(
                "The damaged database could not be read whole. Check 'memcal mute', and repeat "
                "any purge or restriction that you made after the backup."
            )
        return lines


def carry_over(home: Home, restored: Home) -> Carried:
    carried = Carried()
    steps: tuple[Callable[[Database, Home, Carried], None], ...] = (
        _keep_ids_growing,
        _open_holes,
        _carry_sender_rules,
        _carry_thread_rules,
        _carry_restrictions,
        _carry_purges,
    )
    db, now = restored.db, restored.clock.now()
    for step in steps:
        try:
            with db.writing():
                step(home.db, restored, carried)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            carried.incomplete = True
    with db.writing():
        if carried.incomplete:
            event_ids = db.column("SELECT id FROM items")
            holes.open_for_items(db, now, event_ids, "restored", _last_written(db))
        if carried.rules:
            hiding.reapply(db, now)
    erase.finish(restored)
    carried.warned_events = db.value(
        "SELECT count(*) FROM holes WHERE active AND cause = 'restored'"
    )
    return carried


def _keep_ids_growing(current: Database, restored: Home, _: Carried) -> None:
    """An id that an assistant still remembers must never come to mean something else."""
    db = restored.db
    for table, last in current.rows("SELECT name, seq FROM sqlite_sequence"):
        kept = db.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]) or 0
        db.run("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        db.run("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, max(kept, last)])


def _open_holes(current: Database, restored: Home, carried: Carried) -> None:
    """For events with changes, messages or holes that the backup does not have."""
    db = restored.db
    had = {
        "changes": to_json(db.column("SELECT id FROM changes")),
        "messages": to_json(db.column("SELECT id FROM messages")),
    }
    event_ids = current.column(
        f"""SELECT item_id FROM changes WHERE id NOT IN {json_list(":changes")}
            AND item_id AND kind != 'review' AND outcome != 'unchanged'
        UNION SELECT item_id FROM flags WHERE message_id NOT IN {json_list(":messages")}
        UNION SELECT item_id FROM holes WHERE active""",
        had,
    )
    already = db.column("SELECT item_id FROM holes WHERE active")
    unchanged = set(current.rows("SELECT id, plan FROM items")) & set(
        db.rows(f"SELECT id, plan FROM items WHERE id IN {json_list()}", [to_json(already)])
    )
    event_ids = list(set(event_ids) - {event_id for event_id, _ in unchanged})
    holes.open_for_items(db, restored.clock.now(), event_ids, "restored", _last_written(db))
    standing = "SELECT id FROM items WHERE plan IS NOT NULL"
    carried.lost_events = len(set(current.column(standing)) - set(db.column(standing)))


def _last_written(db: Database) -> float | None:
    at: float | None = db.value("SELECT max(arrived_at) FROM messages")
    return at


def _carry_sender_rules(current: Database, restored: Home, carried: Carried) -> None:
    db = restored.db
    now_ruled, then_ruled = sender_rules.in_force(current), sender_rules.in_force(db)
    for sender, rule in current.rows("SELECT sender, rule FROM sender_rules ORDER BY rule"):
        # The backup may lack the contact card by which the rule covers other addresses.
        covered = people.same_person(current, [sender])
        weaker = {key for key in covered if then_ruled.get(key) not in (rule, "exclude")}
        if weaker:
            keys = {sender} | (weaker - people.same_person(db, [sender]))
            db.run_many(
                "INSERT OR REPLACE INTO sender_rules VALUES (?, ?)", [(k, rule) for k in keys]
            )
            then_ruled |= dict.fromkeys(weaker, str(rule))
            carried.rules += 1
    if current.value("SELECT 1 FROM sources"):
        senders = db.column("SELECT sender FROM sender_rules")
        carried.lifted_rules += sum(sender not in now_ruled for sender in senders)


def _carry_thread_rules(current: Database, restored: Home, carried: Carried) -> None:
    db = restored.db
    for thread_id, rule, platform_muted in current.rows(
        f"SELECT id, rule, platform_muted FROM threads t WHERE {THREAD_HIDDEN}"
    ):
        for same_id in _same_threads(current, db, thread_id):
            query = f"SELECT rule, {THREAD_HIDDEN} FROM threads t WHERE id = ?"
            had, was_hidden = db.rows(query, [same_id])[0]
            stricter = hiding.strictest([None if had == "unmute" else had, rule])
            carried.rules += not was_hidden or stricter != had
            db.run(
                "UPDATE threads SET rule = ?, platform_muted = max(platform_muted, ?) WHERE id = ?",
                [stricter, platform_muted, same_id],
            )
    lifted = current.column("SELECT id FROM threads WHERE rule = 'unmute'")
    carried.lifted_rules += db.value(
        f"SELECT count(*) FROM threads t WHERE id IN {json_list()} AND {THREAD_HIDDEN}",
        [to_json(lifted)],
    )


def _carry_restrictions(current: Database, restored: Home, carried: Carried) -> None:
    db = restored.db
    for note_id, key, subject, attribute, value in current.rows(
        "SELECT id, key, subject, attribute, value FROM notes WHERE restricted"
    ):
        beside = db.rows("SELECT id, value FROM notes WHERE key = ?", [key])
        alike = [other_id for other_id, held in beside if fact_comparison.same(key, value, held)]
        for other_id in alike:
            if not db.value("SELECT restricted FROM notes WHERE id = ?", [other_id]):
                note_actions.restrict(restored, other_id)
                carried.restricted += 1
        # Dream would draw it from its messages again, unless it finds it noted and restricted.
        cited = current.column("SELECT message_id FROM note_evidence WHERE note_id = ?", [note_id])
        said_in = db.column(f"SELECT id FROM messages WHERE id IN {json_list()}", [to_json(cited)])
        if said_in and not alike:
            evidence = [Citation(message_id, "") for message_id in said_in]
            remembering.remember(
                restored, "owner", subject, attribute, value, evidence, restricted=True
            )
            carried.restricted += 1


def _carry_purges(current: Database, restored: Home, carried: Carried) -> None:
    """Erase what the backup holds of purged messages, and add the empty rows that it lacks."""
    db, to_erase = restored.db, []
    thread_ids: dict[int, int] = {}
    for message_id, source, key, thread_id, sent_at in current.rows(
        f"""SELECT m.id, s.name, m.external_id, m.thread_id, m.sent_at FROM messages m
        CROSS JOIN sources s ON s.id = m.source_id WHERE m.hidden = {PURGED} ORDER BY m.id"""
    ):
        versions = db.rows(
            """SELECT m.id, m.hidden FROM sources s CROSS JOIN messages m ON m.source_id = s.id
            WHERE s.name = ? AND m.external_id = ? AND m.sent_at = ?""",
            [source, key, sent_at],
        )
        to_erase += [found for found, hidden in versions if hidden != PURGED]
        if not versions:
            if thread_id not in thread_ids:
                thread_ids[thread_id] = _same_threads(current, db, thread_id)[0]
            _copy_empty_row(current, db, message_id, thread_ids[thread_id])
            carried.purged += 1
    carried.purged += len(set(to_erase))
    call_records.forget(db, erase.erase(db, restored.clock.now(), to_erase))


def _copy_empty_row(current: Database, db: Database, message_id: int, thread_id: int) -> None:
    source_id = db.value("SELECT source_id FROM threads WHERE id = ?", [thread_id])
    changed = {"source_id": source_id, "thread_id": thread_id, "revises": None}
    changed["id"] = _if_free(db, "messages", message_id)
    new_id = _copy_row(current, db, "messages", "id", message_id, changed)
    for table in _KEPT_OF_PURGED:
        _copy_row(current, db, table, "message_id", message_id, {"message_id": new_id})


def _same_threads(current: Database, db: Database, thread_id: int) -> list[int]:
    """The backup's threads with this one's keys. It is added if there is none."""
    source_id = _same_source(current, db, thread_id)
    keys = current.column("SELECT key FROM thread_keys WHERE thread_id = ?", [thread_id])
    known = thread_keys.thread_ids(db, source_id, keys)
    # A key that was sealed since is still plain in the backup, under the same thread id.
    for key in db.column("SELECT key FROM thread_keys WHERE thread_id = ?", [thread_id]):
        if sealed(key) in keys:
            known[sealed(key)] = thread_id
    found = sorted(set(known.values()))
    if not found:
        name = current.value("SELECT name FROM threads WHERE id = ?", [thread_id])
        added = db.run(
            "INSERT INTO threads (id, source_id, name) VALUES (?, ?, ?)",
            [_if_free(db, "threads", thread_id), source_id, name or thread_names.WITHHELD_NAME],
        )
        found = [added.lastrowid or 0]
    db.run_many(
        "INSERT INTO thread_keys (source_id, key, thread_id) VALUES (?, ?, ?)",
        [(source_id, key, found[0]) for key in keys if key not in known],
    )
    return found


def _same_source(current: Database, db: Database, thread_id: int) -> int:
    columns = "name, origin, first_began_at, history_before"
    source: Row = current.rows(
        f"SELECT {columns} FROM sources WHERE id = (SELECT source_id FROM threads WHERE id = ?)",
        [thread_id],
    )[0]
    db.run(f"INSERT OR IGNORE INTO sources ({columns}) VALUES (?, ?, ?, ?)", source)
    return int(db.value("SELECT id FROM sources WHERE name = ?", [source[0]]))


def _if_free(db: Database, table: str, row_id: int) -> int | None:
    """A backup from another home may use the id for something else."""
    return None if db.value(f"SELECT 1 FROM {table} WHERE id = ?", [row_id]) else row_id


def _copy_row(
    current: Database,
    db: Database,
    table: str,
    key: str,
    row_id: int,
    changed: Mapping[str, object],
) -> int | None:
    cursor = current.run(f"SELECT * FROM {table} WHERE {key} = ?", [row_id])
    for row in cursor.fetchall():
        values = {column[0]: cell for column, cell in zip(cursor.description, row, strict=True)}
        marks = ", ".join(f":{column}" for column in values)
        insert = f"INSERT OR REPLACE INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return db.run(insert, {**values, **changed}).lastrowid
    return None
