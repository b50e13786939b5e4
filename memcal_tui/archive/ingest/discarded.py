"""Chooses what to keep of the mail that was found in the trash or junk."""

from collections.abc import Container

from memcal_tui.archive.ingest import thread_keys
from memcal_tui.flags import links
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database, json_list, to_json


def without_junk(
    db: Database, source_id: int, messages: list[Message], known_ids: Container[str]
) -> list[Message]:
    """Discarded mail stays only if it is new, and joins an event's thread or carries its UID."""
    waiting = [message for message in messages if message.discarded and not message.deleted]
    if not waiting:
        return messages
    left_out = {id(message) for message in waiting}
    waiting = [message for message in waiting if message.id not in known_ids]
    uids = set(
        db.column(
            f"SELECT uid FROM items WHERE uid IN {json_list()}",
            [to_json([entry.uid for message in waiting for entry in message.entries])],
        )
    )
    by_key: dict[str, list[Message]] = {}
    for message in messages:
        for key in message.thread, *message.thread_aliases:
            by_key.setdefault(key, []).append(message)
    thread_ids = thread_keys.thread_ids(db, source_id, by_key)
    linked_ids = {link.thread_id for link in links.in_threads(db, thread_ids.values())}
    linked = [key for key, thread_id in thread_ids.items() if thread_id in linked_ids]
    linked += [m.thread for m in waiting if any(entry.uid in uids for entry in m.entries)]
    # A reply may name only another mail of this batch, which in turn names the thread.
    while linked:
        for message in by_key.pop(linked.pop(), ()):
            linked += message.thread, *message.thread_aliases
            if message.id not in known_ids:
                left_out.discard(id(message))
    return [message for message in messages if id(message) not in left_out]
