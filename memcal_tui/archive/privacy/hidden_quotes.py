"""Keeps a hidden message's words out of the replies that quote it or repeat its subject.

A muted sender's words are withheld, and come back with the sender. Purged words are erased.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from math import inf

import msgspec

from memcal_tui.archive.privacy import thread_names
from memcal_tui.archive.privacy.fingerprints import fingerprint, of_subject
from memcal_tui.archive.privacy.passages import Passages, is_quoted, without_lines
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import own_words, spaced_letters

_RECENT = 300
"""An arriving reply is compared with so many of its thread's newest messages."""
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_STORED = """SELECT m.id, m.thread_id, m.hidden, m.kind, m.address, coalesce(r.text, m.text),
    coalesce(r.subject, m.subject), r.text IS NOT NULL
    FROM messages m LEFT JOIN redactions r ON r.message_id = m.id"""


class Stored(msgspec.Struct, gc=False):
    """A message with its muted words in place."""

    id: int
    thread_id: int
    hidden: int
    kind: str
    address: str
    text: str
    subject: str
    is_redacted: bool


def stored(db: Database, where: str, parameters: Sequence[object] = ()) -> Iterable[Stored]:
    return (
        Stored(*row) for row in db.run(f"{_STORED} WHERE m.hidden != 2 AND {where}", parameters)
    )


def without_redelivered(db: Database, source_id: int, messages: list[Message]) -> list[Message]:
    """Leave out those that are stored redacted, which would otherwise pass for edits."""
    if not db.value("SELECT 1 FROM redactions"):
        return messages
    forms: dict[str, list[int | None]] = {}
    for key, delivered_as in db.rows(
        f"""SELECT m.external_id, r.fingerprint FROM messages m
        LEFT JOIN redactions r ON r.message_id = m.id
        WHERE m.source_id = ? AND m.external_id IN {json_list()} ORDER BY m.external_id, m.id""",
        [source_id, to_json([message.id for message in messages])],
    ):
        forms.setdefault(key, []).append(delivered_as)

    def is_stored(message: Message) -> bool:
        known = forms.get(message.id, [])
        may_be_edited_back = message.current or message.forms > len(known)
        candidates = known[-1:] if may_be_edited_back else known
        return any(candidates) and not message.deleted and fingerprint(message.text) in candidates

    return [message for message in messages if not is_stored(message)]


class AfterPurge:
    """Cleans what arrives in a thread from which something was purged.

    The purged text is gone, so a quoted line stays only if a stored message has those words.
    """

    def __init__(self, db: Database, thread_id: int) -> None:
        self._db, self._thread_id = db, thread_id
        self._arrived: list[str] = []
        self._subjects = set(
            db.column(
                """SELECT p.subject FROM purged_fingerprints p INDEXED BY purged_subjects
                CROSS JOIN messages m ON m.id = p.message_id
                WHERE p.subject IS NOT NULL AND m.thread_id = ?""",
                [thread_id],
            )
        )

    @cached_property
    def _said(self) -> Passages:
        return Passages(
            own_words(one.text) for one in _before(self._db, self._thread_id, inf, _RECENT)
        )

    def subject(self, subject: str) -> str:
        return "" if of_subject(subject) in self._subjects else subject

    def text(self, text: str) -> str:
        self._arrived.append(own_words(text))
        return without_lines(text, self._is_unaccounted)

    def _is_unaccounted(self, line: str) -> bool:
        if is_quoted(line):
            while self._arrived:
                self._said.add(self._arrived.pop())
            return not self._said.hold_all_of(line)
        return of_subject(line.removeprefix(thread_names.HEADING)) in self._subjects


def withhold(
    db: Database,
    thread_id: int,
    muted_subjects: set[str],
    ruled: Collection[str],
    arrived: Collection[int] = (),
) -> None:
    """Bring a thread's replies, or only those that arrived, in line with the senders' rules."""
    messages = (
        list(stored(db, "m.thread_id = ?", [thread_id]))
        if not arrived
        else _around(db, thread_id, arrived)
    )
    muted = Passages(own_words(one.text) for one in messages if one.hidden)
    said = Passages(own_words(one.text) for one in messages if not one.hidden)

    def is_muted(line: str, *, quotes_ruled: bool) -> bool:
        if not is_quoted(line):
            return line.removeprefix(thread_names.HEADING).casefold() in muted_subjects
        # What an excluded sender wrote is not stored, so any line could be theirs.
        return (quotes_ruled or muted.hold_most_of(line)) and not said.hold_all_of(line)

    for one in (one for one in messages if not arrived or one.id in arrived):
        text, subject = one.text, one.subject
        if not one.hidden and one.kind == "message":
            by_address = quotes_any_of(text, ruled)
            text = without_lines(text, partial(is_muted, quotes_ruled=by_address))
            subject = "" if subject.casefold() in muted_subjects else subject
        if one.is_redacted or (text, subject) != (one.text, one.subject):
            _store(db, one, text, subject)


def quotes_any_of(text: str, addresses: Collection[str]) -> bool:
    """Whether a reply's history is introduced with one of these mail addresses."""
    if ">" not in text or "@" not in text:
        return False
    introductions = (
        line
        for line in text.casefold().split("\n")
        if is_quoted(line) and ":" in line and not re.match(r"[>\s*]*(?:to|b?cc)\b", line)
    )
    found = (address for line in introductions for address in _MAIL_ADDRESS.findall(line))
    return any(address in addresses for address in found)


def erase(db: Database, purged: list[Stored], subjects: Mapping[int, set[str]]) -> list[int]:
    """Erase the repetitions of these messages, once they themselves are erased.

    `subjects` are those that they began, by thread. Returns the messages that changed.
    """
    by_thread: dict[int, list[Stored]] = {}
    for one in purged:
        by_thread.setdefault(one.thread_id, []).append(one)
    authors = {one.address for one in purged if "@" in one.address}
    everywhere = Passages(own_words(one.text) for one in purged)
    elsewhere: dict[int, set[int]] = {}
    for one in stored(db, "m.kind = 'message' AND instr(coalesce(r.text, m.text), '>')"):
        lines = set(_repeated_lines(one.text, authors))
        if any(map(everywhere.surely_hold, lines)):
            elsewhere.setdefault(one.thread_id, set()).add(one.id)
    changed = []
    for thread_id in {*by_thread, *elsewhere}:
        here = Passages(own_words(one.text) for one in by_thread.get(thread_id, ()))
        messages = list(stored(db, "m.thread_id = ? AND m.kind = 'message'", [thread_id]))
        repeated = {one.id: set(_repeated_lines(one.text, authors)) for one in messages}
        said = Passages(without_lines(one.text, repeated[one.id].__contains__) for one in messages)
        for one in messages:
            source = everywhere if one.id in elsewhere.get(thread_id, ()) else here
            lines = {
                line
                for line in repeated[one.id]
                if source.hold_most_of(line) or (source and quotes_any_of(line, authors))
                if not said.hold_all_of(line)
            }
            if _erase_lines(db, one, lines, subjects.get(thread_id, set())):
                changed.append(one.id)
    return changed + _erase_in_turns(db, purged, everywhere)


def _erase_in_turns(db: Database, purged: list[Stored], everywhere: Passages) -> list[int]:
    """An assistant retells a message in its own sentences, with no mark of quoting."""
    changed = []
    short = {own for one in purged if 12 <= len(own := own_words(one.text).strip()) <= 40}
    opening = {text[:12] for text in short}
    for one in list(stored(db, "m.kind = 'turn'")):
        lines = {
            line
            for line in one.text.split("\n")
            if everywhere.hold_part_of(line) or _holds_one_of(line, short, opening)
        }
        if _erase_lines(db, one, lines, set()):
            changed.append(one.id)
    return changed


def _holds_one_of(line: str, texts: set[str], openings: set[str]) -> bool:
    """For texts of 12 to 40 characters, which may have too few words to be known by them."""
    starts = (at for at in range(len(line) if texts else 0) if line[at : at + 12] in openings)
    return any(line[at : at + length] in texts for at in starts for length in range(12, 41))


def _repeated_lines(text: str, authors: Collection[str]) -> Iterable[str]:
    """Quoted lines, and all that follows a forward's `From:` line for one of these authors."""
    forwarded = False
    for line in text.split("\n"):
        quoted = is_quoted(line)
        forwarded = forwarded or (not quoted and "@" in line and quotes_any_of(f">{line}", authors))
        if quoted or forwarded:
            yield line


def _erase_lines(db: Database, one: Stored, lines: set[str], subjects: set[str]) -> bool:
    def is_purged(line: str) -> bool:
        return line in lines or line.removeprefix(thread_names.HEADING).casefold() in subjects

    text = without_lines(one.text, is_purged)
    subject = "" if one.subject.casefold() in subjects else one.subject
    if (text, subject) == (one.text, one.subject):
        return False
    note_redaction(db, one.id, one.text)
    _store(db, msgspec.structs.replace(one, text=text, subject=subject), text, subject)
    db.run("UPDATE redactions SET text = NULL, subject = NULL WHERE message_id = ?", [one.id])
    db.run(
        "UPDATE citations SET quote = '' WHERE message_id = ? AND NOT instr(?, quote)",
        [one.id, text],
    )
    return True


def note_redaction(db: Database, message_id: int, delivered_text: str) -> None:
    db.run(
        "INSERT OR IGNORE INTO redactions (message_id, fingerprint) VALUES (?, ?)",
        [message_id, fingerprint(delivered_text)],
    )


def _around(db: Database, thread_id: int, arrived: Collection[int]) -> list[Stored]:
    """These messages, and the last few before them."""
    listed = to_json(list(arrived))
    newest = db.value(f"SELECT max(sent_at) FROM messages WHERE id IN {json_list()}", [listed])
    before = _before(db, thread_id, newest, _RECENT + len(arrived))
    return [
        *stored(db, f"m.id IN {json_list()}", [listed]),
        *(m for m in before if m.id not in arrived),
    ]


def _before(db: Database, thread_id: int, instant: float, limit: int) -> Iterable[Stored]:
    newest_first = "m.thread_id = ? AND m.sent_at <= ? ORDER BY m.sent_at DESC LIMIT ?"
    return stored(db, newest_first, [thread_id, instant, limit])


def _store(db: Database, whole: Stored, text: str, subject: str) -> None:
    """Show the message with this text and subject."""
    old = db.rows("SELECT text, subject, sender, letters FROM messages WHERE id = ?", [whole.id])[0]
    if (text, subject) == old[:2]:
        return
    note_redaction(db, whole.id, whole.text)
    is_whole = (text, subject) == (whole.text, whole.subject)
    db.run(
        "UPDATE redactions SET text = ?, subject = ? WHERE message_id = ?",
        [None, None, whole.id] if is_whole else [whole.text, whole.subject, whole.id],
    )
    columns, letters = "rowid, text, subject, sender, letters", f"{old[2]} {subject} {text}"
    new = text, subject, old[2], spaced_letters(letters)
    db.run(
        f"INSERT INTO message_words (message_words, {columns}) VALUES ('delete', ?, ?, ?, ?, ?)",
        [whole.id, *old],
    )
    db.run(f"INSERT INTO message_words ({columns}) VALUES (?, ?, ?, ?, ?)", [whole.id, *new])
    db.run(
        "UPDATE messages SET text = ?, subject = ?, sender = ?, letters = ? WHERE id = ?",
        [*new, whole.id],
    )
    forget_reasons(db, [whole.id])


def forget_reasons(db: Database, message_ids: list[int]) -> None:
    """The gate's reasons name words of a message and of its thread. It will give them anew."""
    listed = [to_json(message_ids)]
    db.run(f"UPDATE nominations SET reasons = '[]' WHERE message_id IN {json_list()}", listed)
    db.run(
        f"""INSERT OR IGNORE INTO unscored (message_id)
        SELECT message_id FROM nominations WHERE message_id IN {json_list()}""",
        listed,
    )
