"""Finds what the owner means by the target of a mute or a purge, with its copies."""

import re

from memcal_tui import ids
from memcal_tui.archive import messages, people, thread_rows
from memcal_tui.archive.ingest import duplicates, thread_keys
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import visible


def threads_of(db: Database, target: str) -> list[int]:
    """The thread, and the same conversation under other sources or names. Empty for a sender."""
    if not re.fullmatch(r"T\d+", target):
        return []
    thread_id = thread_rows.current_id(db, ids.number(target, "T"))
    name = thread_rows.by_ids(db, [thread_id])[thread_id].name
    same = thread_keys.in_any_source(db, thread_keys.of_thread(db, thread_id), name)
    return sorted({thread_id, *(other.id for other in same), *duplicates.of_thread(db, thread_id)})


def messages_of(db: Database, target: str) -> list[int]:
    """What is stored of a thread, a sender, a message with its revisions, or `source:NAME`."""
    parameters: list[str]
    if thread_ids := threads_of(db, target):
        where, parameters = f"m.thread_id IN {json_list()}", [to_json(thread_ids)]
    elif re.fullmatch(r"M\d+", target):
        where, parameters = messages.VERSION_OF, [target[1:]]
    elif target.startswith("source:"):
        where = "m.source_id = (SELECT id FROM sources WHERE name = ?)"
        parameters = [target.removeprefix("source:")]
    else:
        where, parameters = people.sent_by(db, people.same_person(db, [target]))
    found = messages.ids_where(db, f"{where} AND {visible(to_owner=True)}", parameters)
    if target.startswith("source:"):
        # Purging a source leaves what other sources brought.
        return found
    return sorted({*found, *duplicates.of_messages(db, found)})
