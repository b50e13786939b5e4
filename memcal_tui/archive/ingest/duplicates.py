"""Knows a message or a conversation that comes again under other ids, by its times and texts.

That happens through a second source, and when a WhatsApp export's chat has been renamed or its
phone is in another zone.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from memcal_tui.archive import thread_rows
from memcal_tui.archive.ingest import thread_keys
from memcal_tui.archive.privacy.fingerprints import fingerprint
from memcal_tui.clock import HOUR, MINUTE
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import PURGED

_KEYED_BY_NAME = "whatsapp:"
"""In any other source, two keys are two conversations."""
_ENOUGH_COPIES = 3
_MAIL_ID = re.compile(r"(.[^@]*@.+)#[0-9a-f]{16}")
_ZONE_STEP = 15 * MINUTE
_FARTHEST_ZONE = 23 * HOUR
_TELLING_CHARS = 20
_SECOND = "CAST(m.sent_at AS INTEGER)"
_STORED = f"""SELECT m.id, m.source_id, m.thread_id, {_SECOND}, m.hidden, m.text,
    coalesce(p.text, r.fingerprint), m.external_id
    FROM {{}} LEFT JOIN redactions r ON r.message_id = m.id
    LEFT JOIN purged_fingerprints p ON p.message_id = m.id
    WHERE m.kind = 'message' AND NOT m.deleted AND {{}}"""


class Original(NamedTuple):
    id: int
    source_id: int
    thread_id: int
    second: int
    hidden: int
    fingerprint: int
    external_id: str


class HiddenCopies:
    """Which of a batch's new messages are copies of hidden ones."""

    def __init__(self, db: Database, source_id: int, messages: list[Message]) -> None:
        self._db, self._source_id, self._messages = db, source_id, messages
        self._copies: list[tuple[Message, Original]] = []
        if not db.value("SELECT 1 FROM messages WHERE hidden != 0 AND sent_at > -9e99"):
            return
        timed = [(int(m.sent_at), m) for m in messages if m.sent_at and m.text and not m.calendar]
        hidden = _by_content(
            _originals(
                db,
                """json_each(?) second CROSS JOIN messages m INDEXED BY hidden_by_time
                ON m.sent_at >= second.value AND m.sent_at < second.value + 1""",
                "m.hidden != 0",
                list({second for second, _ in timed}),
            )
        )
        seconds = {second for second, _ in hidden}
        self._copies = [
            (message, original)
            for second, message in timed
            if second in seconds
            for original in hidden.get((second, _content(message.id, message.text)), ())
            if original.source_id != source_id or message.thread.startswith(_KEYED_BY_NAME)
        ]

    def all(self) -> list[Message]:
        return [message for message, _ in self._copies]

    def of_purged(self) -> list[Message]:
        return list(
            {id(m): m for m, original in self._copies if original.hidden == PURGED}.values()
        )

    def ruled_threads(self) -> dict[str, int]:
        """For each new thread key, the muted or excluded thread of which it is a copy."""
        db, found = self._db, {}
        shared = Counter((message.thread, original.thread_id) for message, original in self._copies)
        known = thread_keys.thread_ids(db, self._source_id, {key for key, _ in shared})
        times: dict[str, list[float]] = {}
        for message in self._messages if shared else ():
            times.setdefault(message.thread, []).append(message.sent_at or 0)
        for (key, thread_id), copies in shared.items():
            rule = thread_rows.by_ids(db, [thread_id])[thread_id].rule
            stricter = rule == "exclude" or (rule == "mute" and key not in found)
            if key not in known and stricter and _is_same(db, thread_id, times[key], copies):
                found[key] = thread_id
        return found


def without_rezoned(
    db: Database, source_id: int, messages: list[Message], stored: Collection[str]
) -> list[Message]:
    """Less the stored messages that a WhatsApp export repeats by another zone's clock.

    `stored` holds the ids among these that are known.
    """
    chats: dict[str, list[Message]] = {}
    for message in messages:
        if (
            message.thread.startswith(_KEYED_BY_NAME)
            and message.sent_at
            and message.id not in stored
        ):
            chats.setdefault(message.thread, []).append(message)
    copies: dict[str, str] = {}
    for key, chat in chats.items():
        thread_ids = thread_keys.thread_ids(db, source_id, [key, *chat[0].thread_aliases])
        times = [message.sent_at or 0 for message in chat]
        near = f"""m.thread_id IN {json_list()} AND m.revises IS NULL AND m.sent_at
            BETWEEN {min(times) - _FARTHEST_ZONE} AND {max(times) + _FARTHEST_ZONE}"""
        originals = _originals(db, "messages m", near, list(thread_ids.values()))
        if unseen := [original for original in originals if original.external_id not in stored]:
            copies |= _rezoned(chat, unseen)
    if not copies:
        return messages
    # By its ids, such an export also seems to lack what it repeats.
    present = set(copies.values())
    return [m for m in messages if m.id not in copies and not (m.deleted and m.id in present)]


def _rezoned(chat: list[Message], originals: list[Original]) -> dict[str, str]:
    """The stored id of each message, if one shift of the clock makes the two runs agree."""
    # A shift keeps a time's place within the quarter of an hour.
    alike: dict[tuple[int, int], list[Original]] = {}
    for original in originals:
        alike.setdefault((original.second % _ZONE_STEP, original.fingerprint), []).append(original)
    pairs: dict[int, list[tuple[Message, Original]]] = {}
    first, last = min(o.second for o in originals), max(o.second for o in originals)
    for message in chat:
        second = int(message.sent_at or 0)
        if not first - _FARTHEST_ZONE <= second <= last + _FARTHEST_ZONE:
            continue
        for original in alike.get((second % _ZONE_STEP, fingerprint(message.text)), ()):
            if abs(original.second - second) <= _FARTHEST_ZONE:
                pairs.setdefault(original.second - second, []).append((message, original))
    if not pairs:
        return {}
    shift = max(pairs, key=lambda shift: len({original.id for _, original in pairs[shift]}))
    copies: dict[str, str] = {}
    taken: dict[int, Original] = {}
    # The two zones may change to summer time on different days.
    for near in (shift, shift - int(HOUR), shift + int(HOUR)):
        for message, original in pairs.get(near, ()):
            if message.id not in copies and original.id not in taken:
                copies[message.id], taken[original.id] = original.external_id, original
    overlap = sum(first <= (message.sent_at or 0) + shift <= last for message in chat)
    texts = {message.text for message, _ in pairs[shift]}
    is_telling = len(texts) > 1 or (shift != 0 and len(min(texts)) >= _TELLING_CHARS)
    if not is_telling or 2 * len(copies) <= overlap:
        return {}
    # What is new must still come after what it followed.
    newest = max(original.second for original in taken.values())
    later = chat[max(at for at, message in enumerate(chat) if message.id in copies) + 1 :]
    if later and (later[0].sent_at or 0) < newest:
        for message in later:
            message.sent_at = (message.sent_at or 0) + shift
    return copies


def of_messages(db: Database, message_ids: Collection[int]) -> list[int]:
    """The stored copies of these messages."""
    return list(
        {copy.id for copy in _stored_copies(db, f"m.id IN {json_list()}", list(message_ids))}
    )


def of_thread(db: Database, thread_id: int) -> list[int]:
    """The other stored threads that are the same conversation."""
    copies = _stored_copies(db, f"m.thread_id IN {json_list()}", [thread_id])
    sent = "SELECT sent_at FROM messages WHERE thread_id = ?"
    return [
        other_id
        for other_id, shared in Counter(copy.thread_id for copy in copies).items()
        if _is_same(db, thread_id, db.column(sent, [other_id]), shared)
    ]


def _is_same(db: Database, thread_id: int, other_times: list[float], copies: int) -> bool:
    """One message sent to two chats does not make them one. Most of what overlaps must match."""
    size, first, last = db.rows(
        """SELECT count(*), min(sent_at), max(sent_at) FROM messages
        WHERE thread_id = ? AND NOT deleted""",
        [thread_id],
    )[0]
    overlapping = sum(first - 1 <= sent_at <= last + 1 for sent_at in other_times)
    enough = min(_ENOUGH_COPIES, size, len(other_times))
    return bool(copies >= enough and 2 * copies > overlapping)


def _stored_copies(db: Database, where: str, listed: list[int]) -> list[Original]:
    # Copies share a second and not a thread, which spares reading nearly every text.
    shared = db.column(
        f"""SELECT {_SECOND} FROM messages m
        WHERE {_SECOND} IN (SELECT {_SECOND} FROM messages m WHERE {where})
        GROUP BY 1 HAVING min(thread_id) != max(thread_id)""",
        [to_json(listed)],
    )
    if not shared:
        return []
    at_those_times = f"{_SECOND} IN {json_list()}"
    originals = _by_content(
        _originals(db, "messages m", f"{where} AND {at_those_times}", listed, shared)
    )
    renamable = set(
        db.column("SELECT thread_id FROM thread_keys WHERE key GLOB ?", [f"{_KEYED_BY_NAME}*"])
    )
    return [
        other
        for other in _originals(db, "messages m", at_those_times, shared)
        if any(
            one.source_id != other.source_id
            or (one.thread_id != other.thread_id and other.thread_id in renamable)
            for one in originals.get((other.second, other.fingerprint), ())
        )
    ]


def _originals(db: Database, tables: str, where: str, *lists: list[int]) -> Iterable[Original]:
    for *columns, text, known, key in db.run(_STORED.format(tables, where), [*map(to_json, lists)]):
        if text or known is not None:
            yield Original._make([*columns, _content(key, text, known), key])


def _content(external_id: str, text: str, known: int | None = None) -> int:
    """A mail goes by its Message-ID, as its history may be marked differently in each copy."""
    if mail_id := _MAIL_ID.fullmatch(external_id):
        return fingerprint(mail_id[1])
    return fingerprint(text) if known is None else known


def _by_content(originals: Iterable[Original]) -> dict[tuple[int, int], list[Original]]:
    found: dict[tuple[int, int], list[Original]] = {}
    for original in originals:
        found.setdefault((original.second, original.fingerprint), []).append(original)
    return found
