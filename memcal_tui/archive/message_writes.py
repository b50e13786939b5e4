"""Every write to `messages`, with its word index kept in step. Call inside a write transaction."""

from collections.abc import Collection, Sequence

from memcal_tui.archive.people import sent_by
from memcal_tui.store.database import Database, Row, json_list, to_json
from memcal_tui.store.visibility import PURGED, THREAD_HIDDEN, visible
from memcal_tui.text import spaced_letters

_INSERT = """INSERT INTO messages (id, source_id, thread_id, sent_at, arrived_at, kind, role,
    hidden, history, from_me, bulk, deleted, revises, external_id, sender, address, subject,
    text, letters)"""
_MARKS = "(?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?)"
_WORDS = "text, subject, sender, letters"
_INDEX = f"INSERT INTO message_words (rowid, {_WORDS}) SELECT id, {_WORDS} FROM messages"
_UNINDEX = f"""INSERT INTO message_words (message_words, rowid, {_WORDS})
    SELECT 'delete', id, {_WORDS} FROM messages"""


def insert(db: Database, rows: Sequence[Row]) -> None:
    """Rows have the columns of `_INSERT`, and ascending ids above all that are stored."""
    db.insert_rows(_INSERT, _MARKS, rows)
    db.run(f"{_INDEX} WHERE id >= ?", [rows[0][0]])


def reword(db: Database, message_id: int, text: str, subject: str) -> bool:
    """Returns whether the stored text or subject was different."""
    sender, *stored = db.rows(
        "SELECT sender, text, subject FROM messages WHERE id = ?", [message_id]
    )[0]
    if stored == [text, subject]:
        return False
    db.run(f"{_UNINDEX} WHERE id = ?", [message_id])
    db.run(
        "UPDATE messages SET text = ?, subject = ?, letters = ? WHERE id = ?",
        [text, subject, spaced_letters(f"{sender} {subject} {text}"), message_id],
    )
    db.run(f"{_INDEX} WHERE id = ?", [message_id])
    return True


def blank(db: Database, message_ids: list[int]) -> None:
    """Leave the empty rows of purged messages."""
    listed = [to_json(message_ids)]
    db.run(f"{_UNINDEX} WHERE id IN {json_list()}", listed)
    db.run(
        f"""UPDATE messages SET text = '', subject = '', sender = '', address = '', letters = '',
        hidden = {PURGED} WHERE id IN {json_list()}""",
        listed,
    )


def compact_index(db: Database) -> None:
    """Drop the index's old segments, which still hold deleted words."""
    db.run("INSERT INTO message_words (message_words) VALUES ('optimize')")


def apply_mutes(db: Database, ruled_senders: Collection[str], thread_id: int | None) -> list[int]:
    """Hide or show each message, in one thread or all, as the rules say. Returns those changed."""
    by_sender, senders = sent_by(db, ruled_senders)
    scope = "" if thread_id is None else f"AND m.thread_id = {thread_id:d}"
    flipped = db.column(
        f"""SELECT m.id FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
        WHERE {visible(to_owner=True)} {scope}
        AND ({visible()}) = ({THREAD_HIDDEN} OR {by_sender})""",
        senders,
    )
    db.run(f"UPDATE messages SET hidden = NOT hidden WHERE id IN {json_list()}", [to_json(flipped)])
    return flipped


def unmute(db: Database, message_ids: list[int]) -> list[int]:
    """Returns those that were muted."""
    return db.column(
        f"UPDATE messages SET hidden = 0 WHERE id IN {json_list()} AND hidden RETURNING id",
        [to_json(message_ids)],
    )


def move_thread(db: Database, from_thread_id: int, to_thread_id: int) -> list[int]:
    """Returns the messages moved."""
    move = "UPDATE messages SET thread_id = ? WHERE thread_id = ? RETURNING id"
    return db.column(move, [to_thread_id, from_thread_id])


def toggle_history(db: Database, message_ids: list[int]) -> None:
    toggle = f"UPDATE messages SET history = NOT history WHERE id IN {json_list()}"
    db.run(toggle, [to_json(message_ids)])
