"""The `redactions` table: messages that are stored without the hidden words that they repeat."""

from collections.abc import Collection, Iterator
from math import inf

import msgspec

from memcal_tui.archive import message_writes
from memcal_tui.archive.privacy.fingerprints import fingerprint
from memcal_tui.clock import DAY
from memcal_tui.flags import nominations
from memcal_tui.store.database import Database, Parameters, json_list, to_json
from memcal_tui.store.visibility import visible

HEADING = "Subject: "
"""Starts the text of a mail that is no reply."""
_WHOLE_TEXT = "coalesce(r.text, m.text)"
_HEADING_ONLY = f"""iif(instr(m.address, '@') AND m.text GLOB '{HEADING}*',
    substr({_WHOLE_TEXT}, {len(HEADING) + 1}, 600), '')"""


class WholeMessage(msgspec.Struct, gc=False):
    """A message that is not purged, with its muted words in place."""

    id: int
    thread_id: int
    sent_at: float
    history: bool
    hidden: int
    kind: str
    address: str
    text: str
    subject: str
    is_redacted: bool


def by_ids(db: Database, message_ids: Collection[int]) -> list[WholeMessage]:
    return list(_select(db, f"m.id IN {json_list()}", [to_json(list(message_ids))]))


def in_thread(db: Database, thread_id: int, since: float = -inf) -> list[WholeMessage]:
    return list(_select(db, "m.thread_id = ? AND m.sent_at >= ?", [thread_id, since]))


def headings(db: Database, thread_id: int) -> Iterator[WholeMessage]:
    """In order of arrival. `text` is only what follows a mail's `HEADING`, cut short."""
    return _select(
        db, "m.thread_id = ? AND NOT m.deleted ORDER BY m.id", [thread_id], _HEADING_ONLY
    )


def latest(db: Database, thread_id: int, until: float, limit: int) -> Iterator[WholeMessage]:
    newest_first = "m.thread_id = ? AND m.sent_at <= ? ORDER BY m.sent_at DESC LIMIT ?"
    return _select(db, newest_first, [thread_id, until, limit])


def replies_to(db: Database, answered: list[WholeMessage]) -> list[WholeMessage]:
    answering = f"m.thread_id IN {json_list()} AND m.sent_at >= ? AND m.replies_to IN {json_list()}"
    thread_ids, message_ids = {m.thread_id for m in answered}, [m.id for m in answered]
    since = first_repetition(answered)
    return list(_select(db, answering, [to_json(thread_ids), since, to_json(message_ids)]))


def first_repetition(messages: list[WholeMessage]) -> float:
    """The earliest source time at which any could be quoted, by a sender whose clock is behind."""
    return min((message.sent_at for message in messages), default=inf) - DAY


def with_quotes(db: Database, after_id: int) -> Iterator[WholeMessage]:
    quoting = f"m.id > ? AND m.kind = 'message' AND instr({_WHOLE_TEXT}, '>')"
    return _select(db, quoting, [after_id])


def any_quoting(db: Database, thread_id: int) -> bool:
    """Whether any of the thread's messages may hold a quote, or has words kept aside."""
    quoting = "m.thread_id = ? AND (r.text IS NOT NULL OR instr(m.text, '>')) LIMIT 1"
    return bool(list(_select(db, quoting, [thread_id])))


def turns(db: Database, after_id: int) -> list[WholeMessage]:
    return list(_select(db, "m.id > ? AND m.kind = 'turn'", [after_id]))


def withheld_ids(db: Database) -> list[int]:
    """The messages with words that come back when a mute is lifted."""
    return db.column("SELECT message_id FROM redactions WHERE text IS NOT NULL")


def note(db: Database, message_id: int, delivered_text: str) -> None:
    """Remember the text as delivered, so that a redelivery is not taken for an edit."""
    db.run(
        "INSERT OR IGNORE INTO redactions (message_id, fingerprint) VALUES (?, ?)",
        [message_id, fingerprint(delivered_text)],
    )


def withhold(db: Database, whole: WholeMessage, text: str, subject: str) -> None:
    """Show the message with this text and subject, and keep the whole of it aside."""
    if _reword(db, whole, text, subject):
        is_whole = (text, subject) == (whole.text, whole.subject)
        db.run(
            "UPDATE redactions SET text = ?, subject = ? WHERE message_id = ?",
            [None, None, whole.id] if is_whole else [whole.text, whole.subject, whole.id],
        )


def erase_words(db: Database, whole: WholeMessage, text: str, subject: str) -> None:
    """Leave only this text and subject of the message, and of the quotes taken from it."""
    _reword(db, whole, text, subject)
    drop_withheld(db, [whole.id])
    db.run(
        "UPDATE citations SET quote = '' WHERE message_id = ? AND NOT instr(?, quote)",
        [whole.id, text],
    )


def drop_withheld(db: Database, message_ids: list[int]) -> None:
    db.run(
        f"UPDATE redactions SET text = NULL, subject = NULL WHERE message_id IN {json_list()}",
        [to_json(message_ids)],
    )


def _reword(db: Database, whole: WholeMessage, text: str, subject: str) -> bool:
    if changed := message_writes.reword(db, whole.id, text, subject):
        note(db, whole.id, whole.text)
        nominations.forget_reasons(db, [whole.id])
    return changed


def _select(
    db: Database, condition: str, parameters: Parameters = (), text: str = _WHOLE_TEXT
) -> Iterator[WholeMessage]:
    rows = db.run(
        f"""SELECT m.id, m.thread_id, m.sent_at, m.history, m.hidden, m.kind, m.address, {text},
            coalesce(r.subject, m.subject), r.text IS NOT NULL
        FROM messages m LEFT JOIN redactions r ON r.message_id = m.id
        WHERE {visible(to_owner=True)} AND {condition}""",
        parameters,
    )
    return (WholeMessage(*row) for row in rows)
