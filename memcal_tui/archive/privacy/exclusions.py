"""Opens a hole for each event that an excluded or expired message could have changed."""

from typing import Any

from memcal_tui.archive import people
from memcal_tui.archive.ingest import thread_keys
from memcal_tui.archive.messages import by_ids
from memcal_tui.archive.privacy.fingerprints import fingerprint
from memcal_tui.flags import holes
from memcal_tui.language.words import words
from memcal_tui.sources.records import Message
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import own_words


def open_holes(
    db: Database,
    source_id: int,
    now: float,
    messages: list[Message],
    *,
    by_sender: bool = False,
    cause: holes.Cause = "excluded",
) -> None:
    """Those that rest on its thread or UID, and those whose whole title it has.

    With `by_sender`, also those that rest on its sender's word or have the sender as a guest.
    """
    if not messages:
        return
    since = min(now, *(message.edited_at or message.sent_at or now for message in messages))
    keys = {key for message in messages for key in (message.thread, *message.thread_aliases)}
    thread_ids = thread_keys.thread_ids(db, source_id, keys)
    by_thread = _grouped(
        db,
        f"SELECT thread_id, item_id FROM links WHERE thread_id IN {json_list()}",
        to_json(list(thread_ids.values())),
    )
    by_uid = _grouped(
        db,
        f"SELECT uid, coalesce(merged_into, id) FROM items WHERE uid IN {json_list()}",
        to_json([entry.uid for message in messages for entry in message.entries]),
    )
    titles = _Titles(db, since)
    by_person = _events_by_person(db, since) if by_sender else {}
    for message in messages:
        event_ids = titles.named_in(message.text) if not message.bulk else set()
        for key in message.thread, *message.thread_aliases:
            event_ids.update(by_thread.get(thread_ids.get(key), ()))
        for entry in message.entries:
            event_ids.update(by_uid.get(entry.uid, ()))
        for person in people.identity(message.sender), people.identity(message.address):
            event_ids.update(by_person.get(person, ()))
        # Of an expired message not even a fingerprint is kept. Its id tells a redelivery.
        if event_ids and (cause == "expired" or _is_first_delivery(db, source_id, message)):
            holes.open_for_items(db, now, event_ids, cause, message.edited_at or message.sent_at)


class _Titles:
    def __init__(self, db: Database, since: float) -> None:
        self._words = _grouped(
            db,
            f"""SELECT w.item_id, w.word FROM items e CROSS JOIN title_words w
            ON w.item_id = e.id WHERE {lapse.current("e", "?")}""",
            since,
        )
        self._by_longest_word: dict[str, list[int]] = {}
        for event_id, title in self._words.items():
            self._by_longest_word.setdefault(max(title, key=len), []).append(event_id)

    def named_in(self, text: str) -> set[int]:
        said = set(words(own_words(text))) if self._words else set()
        candidates = (found for word in said for found in self._by_longest_word.get(word, ()))
        return {event_id for event_id in candidates if self._words[event_id] <= said}


def _events_by_person(db: Database, since: float) -> dict[str, set[int]]:
    """By whom each current event's evidence was sent, and who is at it."""
    current = lapse.current("e", "?")
    by_message = _grouped(
        db,
        f"""SELECT c.message_id, e.id FROM items e CROSS JOIN citations c ON c.item_id = e.id
        WHERE {current} AND c.active""",
        since,
    )
    by_guest = _grouped(
        db,
        f"""SELECT guest.value, e.id FROM items e, json_each(e.plan, '$.people') guest
        WHERE {current}""",
        since,
    )
    cited = by_ids(db, by_message, hidden_too=True, chars=0)
    by_sender = [(message.address or message.sender, by_message[message.id]) for message in cited]
    found: dict[str, set[int]] = {}
    for person, event_ids in *by_sender, *by_guest.items():
        if person:
            found.setdefault(people.identity(person), set()).update(event_ids)
    return found


def _is_first_delivery(db: Database, source_id: int, message: Message) -> bool:
    mark = fingerprint(f"{source_id} {message.id} {message.deleted} {message.text}")
    return db.run("INSERT OR IGNORE INTO excluded_fingerprints VALUES (?)", [mark]).rowcount > 0


def _grouped(db: Database, query: str, parameter: object) -> dict[Any, set[Any]]:
    found: dict[Any, set[Any]] = {}
    for key, value in db.rows(query, [parameter]):
        found.setdefault(key, set()).add(value)
    return found
