"""Finds the thread of a reply that names no known mail, by its subject and its sender."""

from memcal_tui.archive.ingest import thread_keys
from memcal_tui.archive.people import address_of
from memcal_tui.archive.privacy.fingerprints import of_subject
from memcal_tui.clock import DAY
from memcal_tui.sources.records import Message
from memcal_tui.store import lapse
from memcal_tui.store.database import Database
from memcal_tui.text import one_line

_WITHIN = 60 * DAY
"""Of a thread's nearest mail. A thread that a coming event rests on has no such bound."""
_MOST_THREADS = 50
_NO_SUBJECT = "(no subject)"

_STORED_THREAD = f"""SELECT (SELECT key FROM thread_keys WHERE thread_id = t.id),
        EXISTS (SELECT 1 FROM links l CROSS JOIN items e ON e.id = l.item_id
            WHERE l.thread_id = t.id AND {lapse.current("e", ":at")}) AS awaited,
        (SELECT min(abs(sent_at - :at)) FROM messages WHERE thread_id = t.id) AS apart
    FROM (SELECT * FROM (SELECT id FROM threads WHERE name = :name COLLATE NOCASE
            ORDER BY id DESC LIMIT {_MOST_THREADS})
        UNION SELECT * FROM (SELECT thread_id FROM thread_names WHERE name = :name COLLATE NOCASE
            ORDER BY thread_id DESC LIMIT {_MOST_THREADS})
        UNION SELECT m.thread_id FROM purged_fingerprints p
            CROSS JOIN messages m ON m.id = p.message_id WHERE p.subject = :fingerprint) named
    CROSS JOIN threads t ON t.id = named.id
    WHERE t.source_id = :source AND (awaited OR apart <= {_WITHIN})
    AND EXISTS (SELECT 1 FROM messages WHERE thread_id = t.id AND address = :address)
    ORDER BY awaited DESC, apart LIMIT 1"""


def place(db: Database, source_id: int, now: float, messages: list[Message]) -> None:
    """Give each such reply a key of the thread with its subject in which its sender wrote."""
    if not any(message.reply for message in messages):
        return
    ancestors = {key for m in messages if m.reply for key in (m.thread, *m.thread_aliases)}
    known = set(thread_keys.thread_ids(db, source_id, ancestors))
    known.update(message.thread for message in messages if not message.reply)
    newest: dict[tuple[str, str], Message] = {}
    for message in sorted(messages, key=lambda message: message.sent_at or now):
        keys = message.thread, *message.thread_aliases
        address = address_of(message.sender, message.address)
        written = message.thread_name.casefold(), address
        lost = message.reply and known.isdisjoint(keys)
        if lost and address and message.thread_name not in ("", _NO_SUBJECT):
            at = message.sent_at or now
            key = _stored_key(db, source_id, one_line(message.thread_name), address, at)
            earlier = newest.get(written)
            if not key and earlier and at - (earlier.sent_at or now) <= _WITHIN:
                key = earlier.thread
            if key:
                message.thread_aliases += (key,)
        known.update(keys)
        newest[written] = message


def _stored_key(db: Database, source_id: int, name: str, address: str, at: float) -> str | None:
    values = {"source": source_id, "name": name, "address": address, "at": at}
    key: str | None = db.value(_STORED_THREAD, values | {"fingerprint": of_subject(name)})
    return key
