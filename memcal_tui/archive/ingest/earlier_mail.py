"""Reads an arriving mail beside its own stored copy, and beside the mail that it answers."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from memcal_tui.archive.ingest import revisions, thread_keys
from memcal_tui.archive.people import address_of
from memcal_tui.archive.privacy import redactions
from memcal_tui.archive.privacy.passages import Passages, is_quoted
from memcal_tui.archive.privacy.redactions import HEADING
from memcal_tui.limits import MESSAGE_CHARS
from memcal_tui.sources.records import READ_FROM, Message
from memcal_tui.store.database import Database
from memcal_tui.store.visibility import PURGED
from memcal_tui.text import bare_letters, marked_as_history, one_line, own_words

_ADDED_TAG = re.compile(r"\[(?:(?i:ext|spam|caution|suspic)[^\]]*|[a-z][a-z_.-]*)\]|\*+SPAM\*+")
"""What a list or a mail filter adds to a subject."""
_ADDED_BY_PROGRAMS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\S+@\S+|https?://\S+")
_TELLING_LETTERS = 25
_RECENT_MAILS = 20


class _Earlier(NamedTuple):
    subject: str
    text: str
    """Without its heading."""


def prepare(db: Database, source_id: int, messages: list[Message], ruled: Collection[str]) -> None:
    """Give a redelivered mail its stored id, and a new reply its new subject and exact history."""
    mails = [message for message in messages if message.mail]
    if not mails:
        return
    for message in mails:
        # A rule on a list's address covers all who write through it.
        if message.mail and message.mail.list_address in ruled:
            message.address = message.mail.list_address
    wanted = {_message_id(m) for m in mails} | {m.replies_to for m in mails if m.replies_to}
    stored = revisions.stored_mails(db, source_id, wanted)
    arrived: dict[str, Message] = {}
    for message in sorted(mails, key=lambda message: message.sent_at or 0):
        if copies := stored.get(_message_id(message)):
            same = (key for key, copy in copies.items() if _is_copy(message, copy))
            message.id = message.id if message.id in copies else next(same, message.id)
            if message.id in copies:
                continue
        if message.reply or message.replies_to:
            if parent := arrived.get(message.replies_to):
                _compare(message, _earlier(parent.thread_name, parent.text))
            elif message.replies_to and (parents := stored.get(message.replies_to)):
                for whole in redactions.by_ids(db, [max(copy.id for copy in parents.values())]):
                    _compare(message, _earlier(whole.subject, whole.text))
            elif message.reply:
                _note_subject(message, _subjects(db, source_id, message, arrived))
        arrived[_message_id(message) or message.id] = message


def _message_id(message: Message) -> str:
    return message.id.rpartition("#")[0]


def _earlier(subject: str, text: str) -> _Earlier:
    text = _as_written(text)
    if not text.startswith(HEADING):
        return _Earlier(subject, text)
    heading, _, body = text.partition("\n")
    return _Earlier(subject or heading.removeprefix(HEADING), body)


def _as_written(text: str) -> str:
    """Without what was read from its markup and files, which no reply quotes."""
    return text.partition(f"\n\n{READ_FROM}")[0]


def _is_copy(message: Message, stored: revisions.Version) -> bool:
    """An id holds a digest of the text, which another release may have marked differently."""
    if message.sent_at not in (None, stored.sent_at):
        return False
    if stored.hidden == PURGED:
        return bool(_message_id(message) or message.sent_at)
    same_author = address_of(message.sender, message.address) == stored.address
    if not (same_author or (message.mail and message.mail.list_address == stored.address)):
        return False
    if stored.delivered_as is not None:
        return bool(_message_id(message) or message.sent_at)
    texts = _as_written(message.text), _as_written(stored.text)
    if not all(text.startswith(HEADING) for text in texts):
        texts = _earlier("", message.text).text, _earlier("", stored.text).text
    # Marks take room, so a text that was too long to keep may have been cut at another place.
    return len({bare_letters(text)[: MESSAGE_CHARS // 4] for text in texts}) == 1


def _subjects(
    db: Database, source_id: int, message: Message, arrived: dict[str, Message]
) -> list[str]:
    """Those of the latest mails in its thread."""
    keys = message.thread, *message.thread_aliases
    subjects = [arrived[key].thread_name for key in keys if key in arrived]
    for thread_id in set(thread_keys.thread_ids(db, source_id, keys).values()):
        latest = redactions.latest(db, thread_id, message.sent_at or 2e11, _RECENT_MAILS)
        subjects += [_earlier(whole.subject, whole.text).subject for whole in latest]
    return subjects


def _compare(message: Message, parent: _Earlier) -> None:
    if message.mail and message.mail.presumed_history:
        message.text = _with_answers_freed(message.text, message.mail.presumed_history, parent)
    elif message.mail and not message.mail.forwards and "\n>" not in f"\n{message.text}":
        message.text = _with_repetition_marked(message.text, parent)
    if message.reply:
        _note_subject(message, [parent.subject])


def _note_subject(message: Message, earlier: Iterable[str]) -> None:
    """A subject that the writer changed is their own words. One that is repeated is not."""
    subject, known = one_line(message.thread_name), list(filter(None, earlier))
    if not known or subject in known or message.text == message.thread_name:
        return
    letters = bare_letters(_ADDED_TAG.sub("", subject))
    if not any(bare_letters(_ADDED_TAG.sub("", other)).startswith(letters) for other in known):
        message.text = f"{HEADING}{subject}\n\n{message.text}"[:MESSAGE_CHARS]


def _with_answers_freed(text: str, presumed: tuple[str, ...], parent: _Earlier) -> str:
    """Unmarks what was typed into, or below, history that had no marks of its own."""
    said = Passages([parent.text])
    whole = bare_letters(parent.text)
    lines = {line: _ADDED_BY_PROGRAMS.sub("", line) for line in presumed if line.startswith("> ")}
    new = {
        line
        for line, words in lines.items()
        if bare_letters(words) not in whole and not said.hold_most_of(words)
    }
    # Unless the rest is that very mail, what is missing from it says nothing.
    repeated = sum(len(bare_letters(words)) for line, words in lines.items() if line not in new)
    if not new or not whole or repeated < 0.7 * len(whole):
        return text
    marked = text.split("\n")
    # Earlier mails may follow that the parent's own copy lacks, under their own introductions.
    for index in range(marked.index(presumed[0]) if presumed[0] in marked else 0, len(marked)):
        line = marked[index]
        if ("@" in line and ":" in line) or line.startswith(("> ____", "> ----")):
            if line in new or not bare_letters(line):
                break
        elif line in new:
            marked[index] = line[2:]
    return "\n".join(marked)


def _with_repetition_marked(text: str, parent: _Earlier) -> str:
    """Marks the whole of the parent where a reply repeats it under nothing that we recognise."""
    lines = text.split("\n")
    letters = list(map(bare_letters, lines))
    joined = "".join(letters)
    for repeated in map(bare_letters, (parent.text, own_words(parent.text))):
        # A mail that is nothing but the repetition says it again.
        if _TELLING_LETTERS <= len(repeated) < len(joined) and (at := joined.rfind(repeated)) >= 0:
            break
    else:
        return text
    offset = 0
    for index, line in enumerate(lines):
        end = offset + len(letters[index])
        introduces = end == at and line.endswith((":", "：")) and "@" in line
        if (introduces or (at <= offset < end <= at + len(repeated))) and not is_quoted(line):
            lines[index] = marked_as_history(line)
        offset = end
    return "\n".join(lines)
