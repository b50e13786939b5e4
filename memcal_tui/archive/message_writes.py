"""Every write to `messages`, with its word index kept in step. Call inside a write transaction."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from operator import itemgetter

from memcal_tui.archive import punctuation_index, word_index
from memcal_tui.archive.people import recipient_address, sent_by
from memcal_tui.language.search_forms import stored_forms
from memcal_tui.store.database import Database, Row, json_list, to_json
from memcal_tui.store.visibility import PURGED, THREAD_HIDDEN, visible

_INSERT = """INSERT INTO messages (id, source_id, thread_id, sent_at, arrived_at, kind, role,
    hidden, history, from_me, bulk, deleted, revises, external_id, text, subject, sender, address,
    recipients, letters)"""
_MARKS = "(?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)"
_WORDED = "text, subject, sender, address, recipients"
_LISTED = f"id IN {json_list()}"


def insert(db: Database, rows: Sequence[Row]) -> None:
    """Rows have the columns of `_INSERT`, one source, and ascending ids above all stored."""
    db.insert_rows(_INSERT, _MARKS, rows)
    word_index.add(db, "id >= ?", [rows[0][0]])
    texts = [row[-6] for row in rows]
    texts += chain.from_iterable(set(map(itemgetter(-5, -4, -3, -2), rows)))
    word_index.list_terms(db, texts, map(itemgetter(-1), rows), map(itemgetter(3), rows))
    punctuation_index.add(db, map(itemgetter(0, -6, -5), rows))
    _count(db, {rows[0][1]: len(rows)})


def index_restored(db: Database, message_ids: list[int]) -> None:
    """For the empty rows that a restore has copied in."""
    listed = [to_json(message_ids)]
    word_index.add(db, _LISTED, listed)
    by_source = f"SELECT source_id, count(*) FROM messages WHERE {_LISTED} GROUP BY 1"
    _count(db, dict(db.rows(by_source, listed)))


def _count(db: Database, added: Mapping[int, int]) -> None:
    db.run_many(
        """INSERT INTO source_sizes (source_id, messages) VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET messages = messages + ?2""",
        added.items(),
    )


def link_replies(db: Database, answered: Mapping[int, str]) -> None:
    """From each message's id to the id, in its source, of the one that it answers.

    A mail names its parent by Message-ID, and is stored under that with `#` and a digest.
    """
    db.run_many(
        """UPDATE messages AS m SET replies_to = (SELECT min(+id) FROM messages
            WHERE source_id = m.source_id AND external_id BETWEEN ?2 AND ?2 || '$'
            AND (external_id = ?2 OR external_id > ?2 || '#') AND external_id != m.external_id)
        WHERE id = ?1""",
        answered.items(),
    )


def reword(db: Database, message_id: int, text: str, subject: str) -> bool:
    """Returns whether the stored text or subject was different."""
    stored = db.rows(f"SELECT {_WORDED} FROM messages WHERE id = ?", [message_id])[0]
    if stored[:2] == (text, subject):
        return False
    _set_words(db, message_id, text, subject, *stored[2:])
    return True


def _set_words(db: Database, message_id: int, *fields: str) -> None:
    forms = stored_forms(*fields)
    word_index.remove(db, "id = ?", [message_id])
    db.run(
        f"UPDATE messages SET ({_WORDED}, letters) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
        [*fields, forms, message_id],
    )
    word_index.add(db, "id = ?", [message_id])
    word_index.list_terms(db, fields, [forms])
    punctuation_index.add(db, [(message_id, fields[0], fields[1])])


def blank(db: Database, message_ids: list[int]) -> None:
    """Leave the empty rows of purged messages."""
    listed = [to_json(message_ids)]
    authors = db.column(f"SELECT DISTINCT address FROM messages WHERE {_LISTED}", listed)
    word_index.remove(db, _LISTED, listed)
    db.run(
        f"""UPDATE messages SET ({_WORDED}, letters) = ('', '', '', '', '', ''), hidden = {PURGED}
        WHERE {_LISTED}""",
        listed,
    )
    word_index.add(db, _LISTED, listed)
    _drop_recipients(db, {address for address in authors if "@" in address})


def _drop_recipients(db: Database, authors: set[str]) -> None:
    """Someone whose every message is purged goes from the To and Cc of other mail as well."""
    if authors:
        remaining = f"SELECT DISTINCT address FROM messages WHERE address IN {json_list()}"
        authors -= set(db.column(remaining, [to_json(authors)]))
    addressed = "SELECT id, recipients FROM messages WHERE recipients != ''"
    for message_id, recipients in db.rows(addressed) if authors else ():
        lines = recipients.split("\n")
        kept = [line for line in lines if recipient_address(line) not in authors]
        if kept != lines:
            fields = db.rows(f"SELECT {_WORDED} FROM messages WHERE id = ?", [message_id])[0]
            _set_words(db, message_id, *fields[:-1], "\n".join(kept))


def set_owners(db: Database, own: Collection[str], no_longer: Collection[str]) -> list[int]:
    """Mark the messages of `own` as the owner's, and unmark the others. Returns those changed."""
    by_owner, first = sent_by(db, own, names_in_mail=False)
    by_former, second = sent_by(db, no_longer, names_in_mail=False)
    return db.column(
        f"""UPDATE messages AS m SET from_me = NOT from_me WHERE kind = 'message'
        AND iif({by_owner}, NOT from_me, from_me AND {by_former}) RETURNING id""",
        first + second,
    )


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
    moved = db.column("SELECT id FROM messages WHERE thread_id = ?", [from_thread_id])
    if moved:
        word_index.remove(db, _LISTED, [to_json(moved)])
        db.run(f"UPDATE messages SET thread_id = ? WHERE {_LISTED}", [to_thread_id, to_json(moved)])
        word_index.add(db, _LISTED, [to_json(moved)])
    return moved


def toggle_history(db: Database, message_ids: list[int]) -> None:
    toggle = f"UPDATE messages SET history = NOT history WHERE id IN {json_list()}"
    db.run(toggle, [to_json(message_ids)])
