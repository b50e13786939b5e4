"""Keeps a hidden message's words out of the replies that quote it or repeat its subject.

A muted sender's words are withheld, and come back with the sender. Purged words are erased.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, partial
from itertools import groupby, islice
from math import inf

from memcal_tui.archive.privacy import purge_traces, redactions
from memcal_tui.archive.privacy.fingerprints import of_subject
from memcal_tui.archive.privacy.passages import Passages, is_quoted, without_lines
from memcal_tui.archive.privacy.redactions import HEADING, WholeMessage
from memcal_tui.store.database import Database
from memcal_tui.text import own_words

_RECENT = 300
"""An arriving reply is compared with so many of its thread's newest messages."""
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_HEADER_FIELD = r"[>\s*]*[^\W\d][\w .-]{0,24}\*?[:\uff1a]"
_MOST_PREFIXES = 6


class AfterPurge:
    """Cleans what arrives in a thread from which something was purged.

    The purged text is gone, so a quoted line stays only if a stored message has those words.
    """

    def __init__(self, db: Database, thread_id: int) -> None:
        self._db, self._thread_id = db, thread_id
        self._arrived: list[str] = []
        self._subjects = purge_traces.subjects_in(db, thread_id)

    @cached_property
    def _said(self) -> Passages:
        return Passages(
            own_words(message.text)
            for message in redactions.latest(self._db, self._thread_id, inf, _RECENT)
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
        return of_subject(line.removeprefix(HEADING)) in self._subjects


def withhold(
    db: Database,
    thread_id: int,
    muted_subjects: set[str],
    ruled: Collection[str],
    arrived: Collection[int] = (),
) -> None:
    """Bring a thread's replies, or only those that arrived, in line with the senders' rules."""
    if not (arrived or muted_subjects or redactions.any_quoting(db, thread_id)):
        return
    messages = _around(db, thread_id, arrived) if arrived else redactions.in_thread(db, thread_id)
    muted = Passages(own_words(message.text) for message in messages if message.hidden)
    said = Passages(own_words(message.text) for message in messages if not message.hidden)

    def is_muted(line: str, *, quotes_ruled: bool, headers: set[str]) -> bool:
        if line in headers:
            return True
        if not is_quoted(line):
            return line.removeprefix(HEADING).casefold() in muted_subjects
        # What an excluded sender wrote is not stored, so any line could be theirs.
        return (quotes_ruled or muted.hold_most_of(line)) and not said.hold_all_of(line)

    for message in (message for message in messages if not arrived or message.id in arrived):
        text, subject = message.text, message.subject
        if not message.hidden and message.kind == "message" and (muted_subjects or ">" in text):
            by_address = quotes_any_of(text, ruled)
            headers = _hidden_headers(text, is_quoted, muted_subjects, ())
            text = without_lines(text, partial(is_muted, quotes_ruled=by_address, headers=headers))
            subject = "" if subject.casefold() in muted_subjects else subject
        if message.is_redacted or (text, subject) != (message.text, message.subject):
            redactions.withhold(db, message, text, subject)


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


def erase(
    db: Database, purged: list[WholeMessage], subjects: Mapping[int, set[str]], *, only_later: bool
) -> list[int]:
    """Erase the repetitions of these messages, once they themselves are erased.

    `subjects` are those that they began, by thread. With `only_later`, the work does not grow
    with what came before them. Returns the messages that changed.
    """
    after_id = min(message.id for message in purged) if only_later else 0
    since = redactions.first_repetition(purged) if only_later else -inf
    by_thread: dict[int, list[WholeMessage]] = {}
    for message in purged:
        by_thread.setdefault(message.thread_id, []).append(message)
    authors = {message.address for message in purged if "@" in message.address}
    everywhere = Passages(own_words(message.text) for message in purged)
    elsewhere: dict[int, set[int]] = {}
    for message in redactions.with_quotes(db, after_id):
        lines = set(_repeated_lines(message.text, authors))
        if any(map(everywhere.surely_hold, lines)):
            elsewhere.setdefault(message.thread_id, set()).add(message.id)
    changed = []
    for thread_id in {*by_thread, *elsewhere}:
        here = Passages(own_words(message.text) for message in by_thread.get(thread_id, ()))
        messages = [
            message
            for message in redactions.in_thread(db, thread_id, since)
            if message.kind == "message"
        ]
        repeated = {message.id: set(_repeated_lines(message.text, authors)) for message in messages}
        said = Passages(
            without_lines(message.text, repeated[message.id].__contains__) for message in messages
        )
        for message in messages:
            source = everywhere if message.id in elsewhere.get(thread_id, ()) else here
            lines = {
                line
                for line in repeated[message.id]
                if source.hold_most_of(line) or (source and quotes_any_of(line, authors))
                if not said.hold_all_of(line)
            }
            begun = subjects.get(thread_id, set())
            lines |= _hidden_headers(
                message.text, repeated[message.id].__contains__, begun, authors if source else ()
            )
            if _erase_lines(db, message, lines, begun):
                changed.append(message.id)
    return changed + _erase_in_turns(db, purged, everywhere, after_id)


def _erase_in_turns(
    db: Database, purged: list[WholeMessage], everywhere: Passages, after_id: int
) -> list[int]:
    """An assistant retells a message in its own sentences, with no mark of quoting."""
    changed = []
    short = {own for message in purged if 12 <= len(own := own_words(message.text).strip()) <= 40}
    opening = {text[:12] for text in short}
    for message in redactions.turns(db, after_id):
        lines = {
            line
            for line in message.text.split("\n")
            if everywhere.hold_part_of(line) or _holds_one_of(line, short, opening)
        }
        if _erase_lines(db, message, lines, set()):
            changed.append(message.id)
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


def _hidden_headers(
    text: str, is_repeated: Callable[[str], bool], subjects: set[str], authors: Collection[str]
) -> set[str]:
    """The lines of repeated header blocks with one of these subjects or authors.

    Labels differ by client and language, so a block is known by its shape.
    """

    def is_field(line: str) -> bool:
        return is_repeated(line) and bool(re.match(_HEADER_FIELD, line))

    def is_hidden(line: str) -> bool:
        after_colons = (line[colon.end() :] for colon in re.finditer(r"[:\uff1a]\*?", line))
        values = (value.strip().casefold() for value in islice(after_colons, _MOST_PREFIXES))
        return not subjects.isdisjoint(values) or quotes_any_of(f">{line}", authors)

    lines = text.split("\n") if subjects or authors else []
    blocks = (list(block) for are_fields, block in groupby(lines, is_field) if are_fields)
    return {line for block in blocks if any(map(is_hidden, block)) for line in block}


def _erase_lines(db: Database, message: WholeMessage, lines: set[str], subjects: set[str]) -> bool:
    def is_purged(line: str) -> bool:
        return line in lines or line.removeprefix(HEADING).casefold() in subjects

    text = without_lines(message.text, is_purged)
    subject = "" if message.subject.casefold() in subjects else message.subject
    if (text, subject) == (message.text, message.subject):
        return False
    redactions.erase_words(db, message, text, subject)
    return True


def _around(db: Database, thread_id: int, arrived: Collection[int]) -> list[WholeMessage]:
    """These messages, and the last few before them."""
    new = redactions.by_ids(db, arrived)
    newest = max(message.sent_at for message in new)
    before = redactions.latest(db, thread_id, newest, _RECENT + len(arrived))
    return [*new, *(message for message in before if message.id not in arrived)]
