"""Evidence must be tied to its item: by thread, by one of its people, or by naming it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from memcal_tui.archive import messages
from memcal_tui.archive.people import identity
from memcal_tui.flags import links
from memcal_tui.language.status import stated_status
from memcal_tui.language.times.reading import Said
from memcal_tui.language.words import common_words, words
from memcal_tui.memory.evidence.citations import cited_for
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.evidence.naming import Described, names_item, speaks_of, without_times
from memcal_tui.memory.evidence.persons import is_person, recent_senders
from memcal_tui.store.database import Database

_REFERENCE = re.compile(r"\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,12}\b")
_GREETING = re.compile(r"\A[^,\n]{0,40}[,\n]\s*\n")
_EVIDENCE_MESSAGES = 20
_EVIDENCE_CHARS = 4000


def doubt_strangers(db: Database, item: Described, cited: Sequence[Cited]) -> list[Cited]:
    """Marks each message that has no tie. One tied message ties the others of its thread."""
    linked = links.linked_threads(db, item.id)
    tied = set(linked)
    for message in cited:
        if message.thread not in tied and _is_tied(db, item, message, linked):
            tied.add(message.thread)
    return [
        message
        if message.thread in tied or message.from_owner
        else replace(
            message,
            untied=True,
            doubt=f"M{message.message} is from none of the threads or people of {item.public_id}, "
            "and does not name it",
        )
        for message in cited
    ]


def _is_tied(db: Database, item: Described, message: Cited, linked: list[int]) -> bool:
    if names_item(f"{message.setting}\n{message.text}", item):
        return True
    if message.from_owner:
        return False
    if any(is_person(person, message) for person in item.people):
        return True
    sender = message.address or identity(message.sender)
    if any(sender == (address or identity(name)) for name, address in recent_senders(db, linked)):
        return True
    return _echoes_evidence(db, item, message)


def _echoes_evidence(db: Database, item: Described, message: Cited) -> bool:
    """It repeats the evidence's booking reference or sender, or its day with one of its words."""
    listed = messages.by_ids(db, cited_for(db, item.id), chars=0)
    outside = [row.id for row in listed if not row.from_me][:_EVIDENCE_MESSAGES]
    evidence = messages.by_ids(db, outside, chars=_EVIDENCE_CHARS)
    text = f"{message.setting}\n{message.text[:_EVIDENCE_CHARS]}"
    references = {code for code in _REFERENCE.findall(text) if not re.fullmatch(r"\d+[A-Z]+", code)}
    spoken = set(words(text))
    for earlier in evidence:
        name = {
            word for word in words(earlier.sender.partition("<")[0]) if word not in common_words()
        }
        if references.intersection(_REFERENCE.findall(earlier.text)) or (
            name and 2 * len(name & spoken) >= len(name) and max(map(len, name & spoken)) > 3
        ):
            return True
    known = " ".join([item.title, *item.people, *(earlier.text for earlier in evidence)])
    said = Said(message.text[:_EVIDENCE_CHARS], message.said_at)
    return bool(_telling_words(known) & _telling_words(said.text)) and speaks_of(said, item)


def _telling_words(text: str) -> set[str]:
    """Not those of time or status, nor a greeting's name, which any stranger may use."""
    plain = _GREETING.sub(" ", without_times(text))
    for mention in stated_status(plain):
        plain = plain.replace(mention.phrase, " ")
    return {word for word in words(plain) if word.isalpha() and len(word) > 2} - common_words()
