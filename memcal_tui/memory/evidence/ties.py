"""Evidence must be tied to its event: by thread, by one of its people, or by naming it."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.archive.people import identity
from memcal_tui.language.status import stated_status
from memcal_tui.language.times.reading import Said
from memcal_tui.language.words import common_words, words
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.support.people_support import is_person, recent_senders
from memcal_tui.memory.evidence.citations import Cited
from memcal_tui.memory.evidence.naming import names_event, speaks_of, without_times
from memcal_tui.store.database import Database

_REFERENCE = re.compile(r"\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,12}\b")
_GREETING = re.compile(r"\A[^,\n]{0,40}[,\n]\s*\n")
_EVIDENCE_MESSAGES = 20
_EVIDENCE_CHARS = 4000


def doubt_strangers(
    db: Database, event: Event, cited: Sequence[Cited], zone: ZoneInfo
) -> list[Cited]:
    """Marks each message that has no tie. One tied message ties the others of its thread."""
    linked = db.column("SELECT thread_id FROM links WHERE item_id = ?", [event.id])
    tied = set(linked)
    for message in cited:
        if message.thread not in tied and _is_tied(db, event, message, linked, zone):
            tied.add(message.thread)
    return [
        message
        if message.thread in tied or message.from_owner
        else replace(
            message,
            untied=True,
            doubt=f"M{message.message} is from none of the threads or people of E{event.id}, "
            "and does not name it",
        )
        for message in cited
    ]


def _is_tied(db: Database, event: Event, message: Cited, linked: list[int], zone: ZoneInfo) -> bool:
    if names_event(f"{message.setting}\n{message.text}", event):
        return True
    if message.from_owner:
        return False
    if any(is_person(person, message) for person in event.plan.people):
        return True
    sender = message.address or identity(message.sender)
    if any(sender == (address or identity(name)) for name, address in recent_senders(db, linked)):
        return True
    return _echoes_evidence(db, event, message, zone)


def _echoes_evidence(db: Database, event: Event, message: Cited, zone: ZoneInfo) -> bool:
    """It repeats the evidence's booking reference or sender, or its day with one of its words."""
    evidence = db.rows(
        f"""SELECT m.sender, substr(m.text, 1, {_EVIDENCE_CHARS}) FROM citations c
        CROSS JOIN messages m ON m.id = c.message_id WHERE c.item_id = ? AND c.active
        AND NOT m.hidden AND NOT m.from_me LIMIT {_EVIDENCE_MESSAGES}""",
        [event.id],
    )
    text = f"{message.setting}\n{message.text[:_EVIDENCE_CHARS]}"
    references = {code for code in _REFERENCE.findall(text) if not re.fullmatch(r"\d+[A-Z]+", code)}
    spoken = set(words(text))
    for sender, said in evidence:
        name = {word for word in words(sender.partition("<")[0]) if word not in common_words()}
        if references.intersection(_REFERENCE.findall(said)) or (
            name and 2 * len(name & spoken) >= len(name) and max(map(len, name & spoken)) > 3
        ):
            return True
    known = " ".join([event.plan.title, *event.plan.people, *(said for _, said in evidence)])
    said = Said(message.text[:_EVIDENCE_CHARS], message.said_at)
    return bool(_telling_words(known) & _telling_words(said.text)) and speaks_of(said, event, zone)


def _telling_words(text: str) -> set[str]:
    """Not those of time or status, nor a greeting's name, which any stranger may use."""
    plain = _GREETING.sub(" ", without_times(text))
    for mention in stated_status(plain):
        plain = plain.replace(mention.phrase, " ")
    return {word for word in words(plain) if word.isalpha() and len(word) > 2} - common_words()
