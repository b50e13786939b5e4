"""Chooses what to keep of the mail that was found in the trash or junk."""

from collections.abc import Container

from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database, each, to_json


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
            f"SELECT uid FROM events WHERE uid IN {each()}",
            [to_json([entry.uid for message in waiting for entry in message.entries])],
        )
    )
    by_key: dict[str, list[Message]] = {}
    for message in messages:
        for key in message.thread, *message.thread_aliases:
            by_key.setdefault(key, []).append(message)
    linked = db.column(
        f"""SELECT key FROM thread_keys k WHERE source_id = ? AND key IN {each()}
        AND EXISTS (SELECT 1 FROM links WHERE thread_id = k.thread_id)""",
        [source_id, to_json(list(by_key))],
    )
    linked += [m.thread for m in waiting if any(entry.uid in uids for entry in m.entries)]
    # A reply may name only another mail of this batch, which in turn names the thread.
    while linked:
        for message in by_key.pop(linked.pop(), ()):
            linked += message.thread, *message.thread_aliases
            if message.id not in known_ids:
                left_out.discard(id(message))
    return [message for message in messages if id(message) not in left_out]
