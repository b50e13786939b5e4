"""Reads `calendar_entries` with the messages that brought them, and marks how copying went."""

import re
from collections.abc import Collection

import msgspec

from memcal_tui.archive.match_expressions import phrase
from memcal_tui.sources.records import Entry
from memcal_tui.store.database import Database, Parameters, json_list, to_json
from memcal_tui.store.visibility import visible

TRUSTED = "the calendar entry changed"
"""The reason of a proposal that dream may apply unasked. Any other waits for the owner."""
_COPIES = "FROM calendar_entries c CROSS JOIN messages m ON m.id = c.message_id"
_WAITING = f"NOT c.copied AND {visible()}"
_decode_entry = msgspec.json.Decoder(Entry).decode
_OPEN = "FROM changes c INDEXED BY changes_open WHERE c.state = 'open' AND c.writer = 'calendar'"
_CITED = """SELECT 1 FROM citations q CROSS JOIN messages m ON m.id = q.message_id
    WHERE q.change_id = c.id"""
_LAST = "ORDER BY c.rowid DESC LIMIT 1"


class Copy(msgspec.Struct):
    """An entry as one message brought it."""

    message_id: int
    thread_id: int
    by_mail: bool
    at: float
    address: str
    text: str
    entry: Entry


def waiting_uids(db: Database, limit: int) -> list[str]:
    """Those with a copy that has not been read yet, in order of arrival."""
    waiting = f"SELECT c.uid {_COPIES} WHERE {_WAITING} ORDER BY c.message_id LIMIT ?"
    return list(dict.fromkeys(db.column(waiting, [limit])))


def waiting(db: Database, uids: list[str]) -> list[list[Copy]]:
    """The copies of each of these that have not been read yet."""
    by_uid: dict[str, list[Copy]] = {uid: [] for uid in uids}
    where = f"{_WAITING} AND c.uid IN {json_list()} ORDER BY c.rowid"
    for copy in _select(db, where, [to_json(uids)]):
        by_uid[copy.entry.uid].append(copy)
    return list(by_uid.values())


def get(db: Database, uid: str, message_id: int) -> Copy | None:
    return next(iter(_select(db, "c.message_id = ? AND c.uid = ?", [message_id, uid])), None)


def with_uid(db: Database, uid: str) -> list[Copy]:
    return _select(db, "c.uid = ? ORDER BY c.rowid", [uid])


def replies(db: Database, uid: str) -> list[Copy]:
    return _select(db, f"c.uid = ? AND c.entry ->> 'reply' IS NOT NULL AND {visible()}", [uid])


def queue_replies(db: Database, uid: str) -> None:
    """For an invitation that was collected after its answers."""
    again = """UPDATE calendar_entries SET copied = 0
        WHERE uid = ? AND copied AND entry ->> 'reply' IS NOT NULL"""
    db.run(again, [uid])


def queue(db: Database, message_id: int, entry: Entry) -> None:
    db.run(
        "INSERT OR IGNORE INTO calendar_entries (message_id, uid, entry) VALUES (?, ?, ?)",
        [message_id, entry.uid, to_json(entry)],
    )


def later_mail(db: Database, copy: Copy, word: str) -> list[tuple[int, str, str]]:
    """The id, address and words of the newest messages since the copy that hold this word."""
    return db.rows(
        """SELECT m.id, m.address, coalesce(m.subject, '') || char(10) || m.text
        FROM message_words w CROSS JOIN messages m ON m.id = w.rowid
        WHERE message_words MATCH ? AND m.sent_at > ? AND m.kind = 'message'
        ORDER BY w.rowid DESC LIMIT 200""",
        [phrase(*re.findall(r"[^\W_]+", word)), copy.at],
    )


def last_in_thread(db: Database, copy: Copy) -> Copy | None:
    """The last whole and undoubted form of its entry that its thread brought."""
    where = f"""c.uid = ? AND c.copied AND c.doubt IS NULL AND m.thread_id = ?
        AND NOT c.entry ->> 'partial' {_LAST}"""
    return next(iter(_select(db, where, [copy.entry.uid, copy.thread_id])), None)


def in_own_calendar(db: Database, uids: list[str], cited_id: int) -> Copy | None:
    """The last whole form that a calendar, and not a mail, brought.

    An event whose UID has since been given to another is known by the message that it cites.
    """
    whole = f"c.copied AND m.kind = 'calendar' AND NOT c.entry ->> 'partial' {_LAST}"
    if uids:
        found = _select(db, f"c.uid IN {json_list()} AND {whole}", [to_json(uids)])
    else:
        found = _select(db, f"c.message_id = ? AND {whole}", [cited_id])
    return next(iter(found), None)


def is_withdrawn(db: Database, copy: Copy) -> bool:
    """Whether its calendar has dropped it since."""
    last = "SELECT deleted FROM messages WHERE thread_id = ? ORDER BY id DESC LIMIT 1"
    return bool(db.value(last, [copy.thread_id]))


def behind_open_proposals(db: Database) -> list[tuple[int, int]]:
    """Each event with a changed entry that awaits a decision, and the message that brought it."""
    rows = db.rows(
        f"""SELECT c.item_id, m.id FROM changes c INDEXED BY changes_open
        CROSS JOIN citations q ON q.change_id = c.id CROSS JOIN messages m ON m.id = q.message_id
        WHERE c.state = 'open' AND c.writer = 'calendar' AND {visible()}"""
    )
    return [(event_id, message_id) for event_id, message_id in rows]


def open_proposals(db: Database, event_id: int | None = None) -> dict[int, int]:
    """The trusted ones that cite nothing hidden, of one event or of all, each with its event."""
    which = "" if event_id is None else "AND c.item_id = :event"
    shown = f"NOT EXISTS ({_CITED} AND NOT ({visible()}))"
    select = f"SELECT c.id, c.item_id {_OPEN} {which} AND c.reason = :trusted AND {shown}"
    return dict(db.rows(f"{select} ORDER BY +c.id", {"event": event_id, "trusted": TRUSTED}))


def doubted_proposals(db: Database, event_id: int, thread_ids: Collection[int]) -> list[int]:
    """Those of the event that are open, and cite one of these threads."""
    return db.column(
        f"""SELECT c.id {_OPEN} AND c.item_id = ? AND c.reason != ?
        AND EXISTS ({_CITED} AND m.thread_id IN {json_list()}) ORDER BY +c.id""",
        [event_id, TRUSTED, to_json(list(thread_ids))],
    )


def bringing_only(db: Database, item_ids: Collection[int]) -> set[int]:
    """If there is one item, the messages that brought copies of its entry."""
    copies = """SELECT c.message_id FROM items e CROSS JOIN calendar_entries c ON c.uid = e.uid
        WHERE e.id = ? AND c.copied"""
    return set(db.column(copies, list(item_ids)) if len(item_ids) == 1 else ())


def was_seen(db: Database, entry: Entry) -> bool:
    """Whether an earlier copy, not a stranger's, had this very plan."""
    where = f"""c.uid = ? AND c.copied AND c.doubt IS NOT 'foreign'
        AND c.entry -> 'plan' = json(?) {_LAST}"""
    return bool(_select(db, where, [entry.uid, to_json(entry.plan)]))


def not_followed_by(db: Database, copy: Copy, message_ids: Collection[int]) -> list[int]:
    """Those that are copies from another route, or partial, doubted or purged ones."""
    return db.column(
        f"""SELECT m.id FROM messages m
        LEFT JOIN calendar_entries c ON c.message_id = m.id AND c.uid = ?1
        WHERE m.id IN {json_list("?2")}
        AND iif(c.uid IS NULL, m.kind = 'calendar' AND NOT ({visible()}),
            m.thread_id != ?3 OR c.doubt IS NOT NULL OR c.entry ->> 'partial')""",
        [copy.entry.uid, to_json(list(message_ids)), copy.thread_id],
    )


def from_other_downloads(
    db: Database, copy: Copy, starts_at: float, stamped_at: float | None, most: int
) -> list[int]:
    """Events that start then, and that the copy's source brought earlier or under another stamp."""
    return db.column(
        """SELECT e.id FROM (SELECT id, uid FROM items WHERE starts_at = ? LIMIT ?) e
        CROSS JOIN calendar_heads h ON h.uid = e.uid AND h.scope = ''
        CROSS JOIN messages m ON m.id = h.message_id CROSS JOIN messages new ON new.id = ?
        WHERE m.source_id = new.source_id AND m.kind = 'calendar'
        AND (m.arrived_at < new.arrived_at OR h.revision ->> 2 != ?)""",
        [starts_at, most, copy.message_id, stamped_at],
    )


def mark_copied(db: Database, copy: Copy) -> None:
    copied = "UPDATE calendar_entries SET copied = 1 WHERE message_id = ? AND uid = ?"
    db.run(copied, [copy.message_id, copy.entry.uid])


def mark_doubted(db: Database, copy: Copy, doubt: str) -> None:
    doubted = "UPDATE calendar_entries SET doubt = ? WHERE message_id = ? AND uid = ?"
    db.run(doubted, [doubt, copy.message_id, copy.entry.uid])


def _select(db: Database, where: str, parameters: Parameters) -> list[Copy]:
    rows = db.rows(
        f"""SELECT m.id, m.thread_id, m.kind != 'calendar', min(m.sent_at, m.arrived_at),
            m.address, m.text, c.entry {_COPIES} WHERE {where}""",
        parameters,
    )
    return [_copy(row) for row in rows]


def _copy(row: tuple[int, int, bool, float, str, str, str]) -> Copy:
    return Copy(*row[:-1], _decode_entry(row[-1]))
