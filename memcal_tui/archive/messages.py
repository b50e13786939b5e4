"""Reads of the `messages` table. Hidden messages are left out unless a caller asks for them."""

from collections.abc import Collection, Iterable
from math import inf

import msgspec

from memcal_tui.archive.people import CONTACT_NAME, sent_by
from memcal_tui.language.search_forms import index_words
from memcal_tui.store.database import Database, Parameters, json_list, to_json
from memcal_tui.store.visibility import MUTED, PURGED, visible

SAID_BY_PEOPLE = "coalesce(m.role, 'user') = 'user'"
"""SQL for whether message `m` is not an assistant's, a tool's or a host's text."""
VERSION_OF = """(m.source_id, m.external_id) = (
    SELECT source_id, external_id FROM messages WHERE id = ?)"""
"""SQL for whether message `m` is the bound message or one of its revisions."""
_WHOLE = 2**30
_OWN = "from_me AND kind = 'message'"
# Steps through the index from name to name, however many messages each has.
_OWN_NAMES = f"""WITH RECURSIVE own (name) AS (
    SELECT min(sender) FROM messages WHERE {_OWN}
    UNION ALL SELECT (SELECT min(sender) FROM messages WHERE {_OWN} AND sender > name)
    FROM own WHERE name IS NOT NULL) SELECT name FROM own WHERE name IS NOT NULL"""


class StoredMessage(msgspec.Struct, frozen=True, array_like=True):
    id: int
    source_id: int
    source: str
    external_id: str
    thread_id: int
    thread_name: str
    sender: str
    address: str
    contact_name: str | None
    sent_at: float
    arrived_at: float
    kind: str
    role: str | None
    revises: int | None
    from_me: bool
    bulk: bool
    history: bool
    deleted: bool
    hidden: int
    subject: str
    recipients: str
    text: str

    @property
    def said_at(self) -> float:
        """When it was sent, unless it is dated after its arrival."""
        return min(self.sent_at, self.arrived_at)


_ROWS = msgspec.json.Decoder(list[StoredMessage], strict=False)


def get(
    db: Database,
    message_id: int | None,
    *,
    to_owner: bool = False,
    hidden_too: bool = False,
    chars: int = _WHOLE,
) -> StoredMessage | None:
    ids = [message_id] if message_id else []
    found = by_ids(db, ids, to_owner=to_owner, hidden_too=hidden_too, chars=chars)
    return found[0] if found else None


def by_ids(
    db: Database,
    message_ids: Iterable[int],
    *,
    to_owner: bool = False,
    hidden_too: bool = False,
    chars: int = _WHOLE,
) -> list[StoredMessage]:
    """In the order given, with the first `chars` of each text.

    `to_owner` adds muted messages. `hidden_too` adds the empty rows of purged ones as well.
    """
    rows = db.value(
        f"""SELECT json_group_array(json_array(m.id, s.id, s.name, m.external_id, t.id, t.name,
            m.sender, m.address, {CONTACT_NAME}, m.sent_at, m.arrived_at, m.kind, m.role, m.revises,
            m.from_me, m.bulk, m.history, m.deleted, m.hidden, m.subject, m.recipients,
            iif(?2, substr(m.text, 1, ?2), '')))
        FROM json_each(?1) listed CROSS JOIN messages m ON m.id = listed.value
        CROSS JOIN threads t ON t.id = m.thread_id CROSS JOIN sources s ON s.id = m.source_id
        WHERE {_allowed(to_owner, hidden_too)}""",
        [to_json(list(dict.fromkeys(message_ids))), min(chars, _WHOLE)],
    )
    return _ROWS.decode(rows)


def visible_ids(
    db: Database, message_ids: Iterable[int], *, to_owner: bool = False, hidden_too: bool = False
) -> list[int]:
    """Those that exist and may be read, in order of arrival."""
    chosen = f"m.id IN {json_list()} AND {_allowed(to_owner, hidden_too)} ORDER BY m.id"
    return ids_where(db, chosen, [to_json(list(message_ids))])


def any_sender_muted(db: Database, message_ids: list[int]) -> bool:
    """A purge erases who the sender was, so then any muted sender in the thread may be."""
    muted = f"""SELECT 1 FROM messages m WHERE m.id IN {json_list()} AND iif(m.hidden = {PURGED},
        EXISTS (SELECT 1 FROM messages WHERE thread_id = m.thread_id AND hidden = {MUTED}),
        m.hidden = {MUTED})"""
    return bool(message_ids and db.value(muted, [to_json(message_ids)]))


def latest_in_thread(
    db: Database,
    thread_id: int,
    limit: int,
    *,
    since: float = -inf,
    until: float = inf,
    below_id: int | None = None,
    by_people: bool = False,
    to_owner: bool = False,
    hidden_too: bool = False,
) -> list[int]:
    """The ids of the last messages sent from `since` to `until` inclusive, newest first."""
    return ids_where(
        db,
        f"""m.thread_id = ? AND m.sent_at BETWEEN ? AND ? AND m.id < ?
        AND {_allowed(to_owner, hidden_too, by_people)}
        ORDER BY m.sent_at DESC, m.id DESC LIMIT ?""",
        [thread_id, since, until, below_id or inf, limit],
    )


def before(
    db: Database,
    message_id: int,
    limit: int,
    *,
    since: float = -inf,
    by_people: bool = False,
    hidden_too: bool = False,
) -> list[int]:
    """The ids of the messages just before this one in its thread, oldest first."""
    found: list[int] = []
    # In two steps, each a range of the index: thousands may share one source time.
    for earlier in ("m.sent_at = this.sent_at AND m.id < this.id", "m.sent_at < this.sent_at"):
        found += db.column(
            f"""SELECT m.id FROM messages this CROSS JOIN messages m INDEXED BY messages_by_thread
            ON m.thread_id = this.thread_id AND {earlier}
            WHERE this.id = ? AND m.sent_at >= ? AND {_allowed(False, hidden_too, by_people)}
            ORDER BY m.sent_at DESC, m.id DESC LIMIT ?""",
            [message_id, since, limit - len(found)],
        )
    return found[::-1]


def in_thread_order(db: Database, message_ids: list[int]) -> list[int]:
    """Thread by thread, each in order of sending. An unknown id comes first."""
    return db.column(
        """SELECT value FROM json_each(?) LEFT JOIN messages m ON m.id = value
        ORDER BY m.thread_id, m.sent_at, m.id""",
        [to_json(message_ids)],
    )


def after(db: Database, message_id: int, limit: int, *, hidden_too: bool = False) -> list[int]:
    """The ids of the next messages sent in this one's thread, oldest first."""
    return db.column(
        f"""SELECT m.id FROM messages this CROSS JOIN messages m ON m.thread_id = this.thread_id
        AND m.sent_at > this.sent_at WHERE this.id = ? AND {_allowed(False, hidden_too)}
        ORDER BY m.sent_at LIMIT ?""",
        [message_id, limit],
    )


def senders(db: Database, thread_id: int, among_last: int) -> list[tuple[str, str]]:
    """The distinct names and addresses behind a thread's last messages."""
    return db.rows(
        f"""SELECT DISTINCT sender, address FROM (SELECT sender, address FROM messages m
        WHERE thread_id = ? AND {visible()} ORDER BY sent_at DESC LIMIT ?)""",
        [thread_id, among_last],
    )


def own_names(db: Database) -> list[str]:
    """The names under which the owner has written to other people."""
    return db.column(_OWN_NAMES)


def envelopes(db: Database, among_last: int) -> list[tuple[str, str, str, int, bool, int]]:
    """Sender, address, recipients, thread and `from_me`, with how many messages have them."""
    return db.rows(
        f"""SELECT sender, address, recipients, thread_id, from_me, count(*) FROM messages m
        WHERE id > ? AND kind = 'message' AND {visible()} AND (recipients != '' OR NOT bulk)
        GROUP BY 1, 2, 3, 4, 5""",
        [newest_id(db) - among_last],
    )


def owner_writes_with(db: Database, message: StoredMessage, among_last: int) -> bool:
    """Whether the owner has written in its thread, or in one of its sender's last messages."""
    phrase = " ".join(index_words(message.sender))
    return bool(
        db.value(
            f"""SELECT 1 FROM messages INDEXED BY own_messages
            WHERE {_OWN} AND sender IN ({_OWN_NAMES}) AND thread_id IN (
                SELECT ? UNION SELECT m.thread_id FROM (
                    SELECT rowid AS found FROM message_words WHERE message_words MATCH ?
                    ORDER BY rowid DESC LIMIT ?)
                CROSS JOIN messages m ON m.id = found WHERE m.sender = ? AND m.address = ?)""",
            [message.thread_id, f'sender:"{phrase}"', among_last, message.sender, message.address],
        )
    )


def count_chat_senders(db: Database, thread_id: int, among_last: int) -> int:
    """How many names are behind a thread's last messages, leaving out mail."""
    return int(
        db.value(
            """SELECT count(DISTINCT sender) FROM (SELECT sender FROM messages WHERE thread_id = ?
            AND NOT instr(address, '@') ORDER BY sent_at DESC LIMIT ?)""",
            [thread_id, among_last],
        )
    )


def turn_arrivals(db: Database, after: float) -> list[float]:
    """When each of the owner's turns was archived, oldest first."""
    return db.column(
        """SELECT arrived_at FROM messages WHERE role = 'user' AND arrived_at > ?
        AND source_id = (SELECT id FROM sources WHERE name = 'turns') ORDER BY 1""",
        [after],
    )


def owner_turns(db: Database, *, after_id: int = 0, limit: int = -1) -> list[int]:
    """The ids of what the owner said in turns and forms, newest first, hidden or not."""
    return ids_where(db, "role = 'user' AND id > ? ORDER BY id DESC LIMIT ?", [after_id, limit])


def id_by_key(db: Database, source: str, external_id: str) -> int | None:
    """The first version of what the named source calls by this id, hidden or not."""
    message_id: int | None = db.value(
        """SELECT m.id FROM sources s CROSS JOIN messages m ON m.source_id = s.id
        WHERE s.name = ? AND m.external_id = ?""",
        [source, external_id],
    )
    return message_id


def names_used(db: Database, identities: Collection[str]) -> list[tuple[str, str]]:
    """The distinct names and addresses on all messages from these identities."""
    by_them, parameters = sent_by(db, identities)
    return db.rows(f"SELECT DISTINCT sender, address FROM messages m WHERE {by_them}", parameters)


def threads_holding(db: Database, thread_ids: Iterable[int], hidden: int) -> set[int]:
    """Those with a message that is `MUTED`, or one that is `PURGED`."""
    # The last condition lets SQLite use the partial index.
    holding = """SELECT value FROM json_each(?) WHERE EXISTS (
        SELECT 1 FROM messages WHERE thread_id = value AND hidden = ? AND hidden != 0)"""
    return set(db.column(holding, [to_json(list(thread_ids)), hidden]))


def thread_ids_of(db: Database, message_ids: Iterable[int]) -> set[int]:
    threads = f"SELECT DISTINCT thread_id FROM messages WHERE id IN {json_list()}"
    return set(db.column(threads, [to_json(list(message_ids))]))


def threads_of_news(db: Database, message_ids: Iterable[int]) -> dict[int, int]:
    """The thread of each that is a visible outside message, and not history."""
    listed = f"""SELECT id, thread_id FROM messages m WHERE id IN {json_list()}
        AND kind = 'message' AND NOT history AND {visible()}"""
    return dict(db.rows(listed, [to_json(list(message_ids))]))


def latest_conversation(db: Database, since: float) -> int | None:
    """The thread of the newest turn, if that arrived after `since` and is among the last 500."""
    thread_id: int | None = db.value(
        """SELECT thread_id FROM (SELECT thread_id, kind, arrived_at FROM messages
            ORDER BY id DESC LIMIT 500) WHERE kind = 'turn' AND arrived_at > ? LIMIT 1""",
        [since],
    )
    return thread_id


def first_arrival(db: Database, message_ids: Iterable[int]) -> float:
    first = f"SELECT min(arrived_at) FROM messages WHERE id IN {json_list()}"
    return float(db.value(first, [to_json(list(message_ids))]))


def not_by_owner_before(db: Database, message_id: int, limit: int) -> list[int]:
    """The last messages of its conversation that came before it and are not the owner's."""
    condition = """id < ?1 AND role != 'user'
        AND thread_id = (SELECT thread_id FROM messages WHERE id = ?1)
        ORDER BY sent_at DESC, id DESC LIMIT ?2"""
    return ids_where(db, condition, [message_id, limit])


def newest_id(db: Database) -> int:
    """0 in an empty archive."""
    return int(db.value("SELECT coalesce(max(id), 0) FROM messages"))


def last_arrival(db: Database) -> float | None:
    """When the newest message arrived."""
    at: float | None = db.value("SELECT arrived_at FROM messages ORDER BY id DESC LIMIT 1")
    return at


def subjects(db: Database, message_ids: Iterable[int]) -> dict[int, str]:
    chosen = f"SELECT id, subject FROM messages WHERE id IN {json_list()}"
    return dict(db.rows(chosen, [to_json(list(message_ids))]))


def text_bytes(db: Database, message_ids: Iterable[int]) -> float:
    size = f"SELECT total(length(CAST(text AS BLOB))) FROM messages WHERE id IN {json_list()}"
    return float(db.value(size, [to_json(list(message_ids))]))


def ids_where(db: Database, condition: str, parameters: Parameters = ()) -> list[int]:
    """For this package: the messages `m` that meet an SQL condition, hidden or not."""
    return db.column(f"SELECT m.id FROM messages m WHERE {condition}", parameters)


def _allowed(to_owner: bool, hidden_too: bool, by_people: bool = False) -> str:
    shown = "1" if hidden_too else visible(to_owner=to_owner)
    return f"{shown} AND {SAID_BY_PEOPLE}" if by_people else shown
