"""The owner's mutes and exclusions, and purging."""

import re
from pathlib import Path
from typing import Literal

import msgspec

from memcal_tui import ids
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import people, thread_rows
from memcal_tui.archive.ingest import duplicates, thread_keys
from memcal_tui.archive.privacy import erase, hiding
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import PURGED, THREAD_HIDDEN

Rule = Literal["mute", "unmute", "exclude"]


class Ruled(msgspec.Struct, frozen=True):
    target: str
    """What `set_rule` takes: a thread's id or a sender."""
    label: str
    rule: str
    """`mute`, `exclude` or `muted on the platform`."""


def set_rule(home: Home, target: str, rule: Rule) -> int:
    """For a thread (`T9`) or a sender (address, number or exact name). `unmute` lifts either rule.

    Returns how many stored messages it applies to. Excluding hides those; only purging erases.
    """
    db = home.db
    with locked(home.lock_path("rules")), db.writing():
        if threads := _threads(db, target):
            for thread in threads:
                db.run("UPDATE threads SET rule = ? WHERE id = ?", [rule, thread])
                hiding.reapply(db, home.clock.now(), thread)
        else:
            _set_sender_rule(db, target, rule)
            hiding.reapply(db, home.clock.now())
            hiding.withhold_again(db, messages_of(db, target))
    after_ingest(home)
    return len(messages_of(db, target))


def rules(db: Database) -> list[Ruled]:
    threads = db.rows(
        f"""SELECT 'T' || t.id, t.name, coalesce(t.rule, 'muted on the platform') FROM threads t
        WHERE {THREAD_HIDDEN} AND t.joined_into IS NULL ORDER BY t.name"""
    )
    senders = db.rows("SELECT sender, sender, rule FROM sender_rules ORDER BY sender")
    return [Ruled(*row) for row in threads + senders]


def messages_of(db: Database, target: str) -> list[int]:
    """What is stored of a thread, a sender, a message with its revisions, or `source:NAME`."""
    parameters: list[str]
    if threads := _threads(db, target):
        where, parameters = f"m.thread_id IN {json_list()}", [to_json(threads)]
    elif re.fullmatch(r"M\d+", target):
        same = "SELECT source_id, external_id FROM messages WHERE id = ?"
        where, parameters = f"(m.source_id, m.external_id) = ({same})", [target[1:]]
    elif target.startswith("source:"):
        where = "m.source_id = (SELECT id FROM sources WHERE name = ?)"
        parameters = [target.removeprefix("source:")]
    else:
        where, parameters = hiding.sent_by(db, people.same_person(db, [target]))
    chosen = f"SELECT m.id FROM messages m WHERE {where} AND m.hidden != {PURGED}"
    found = db.column(chosen, parameters)
    # Purging a source leaves what other sources brought.
    return (
        found
        if target.startswith("source:")
        else sorted({*found, *duplicates.of_messages(db, found)})
    )


def purge(home: Home, messages: list[int]) -> list[Path]:
    """Erase the messages' text everywhere in the database. Returns the backups that hold it.

    Also completes any purge that was interrupted.
    """
    from memcal_tui.api.owner.backups import known_backups
    from memcal_tui.dream import records

    db = home.db
    with locked(home.lock_path("rules")), db.writing():
        records.forget(db, erase.erase(db, home.clock.now(), messages))
        first_arrival = erase.unfinished_since(db)
    if not erase.finish(home):
        raise MemcalError(
            "The text is erased, but another program is reading the database, so a copy remains "
            "in its log. Close that program, then run this purge again."
        )
    return [] if first_arrival is None else known_backups(home, first_arrival)


def _threads(db: Database, target: str) -> list[int]:
    """The thread, and the same conversation under other sources or names. Empty for a sender."""
    if not re.fullmatch(r"T\d+", target):
        return []
    thread_id = thread_rows.current_id(db, ids.number(target, "T"))
    keys = db.column("SELECT key FROM thread_keys WHERE thread_id = ?", [thread_id])
    name = db.value("SELECT name FROM threads WHERE id = ?", [thread_id])
    by_key = (same.id for same in thread_keys.in_any_source(db, keys, name))
    return sorted({thread_id, *by_key, *duplicates.of_thread(db, thread_id)})


def _set_sender_rule(db: Database, sender: str, rule: Rule) -> None:
    key = people.identity(sender)
    if not key:
        raise Refusal("Name a thread such as T9, or a sender's address, number or exact name.")
    if rule != "unmute":
        db.run("INSERT OR REPLACE INTO sender_rules (sender, rule) VALUES (?, ?)", [key, rule])
        return
    keys = [
        ruled
        for ruled in db.column("SELECT sender FROM sender_rules")
        if people.same_person(db, [ruled]) & people.same_person(db, [key])
    ]
    if not keys:
        raise Refusal(f"'{key}' is not muted or excluded. 'memcal mute' lists those that are.")
    db.run(f"DELETE FROM sender_rules WHERE sender IN {json_list()}", [to_json(keys)])
