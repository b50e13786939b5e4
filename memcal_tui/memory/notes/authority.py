"""Whose word settles a fact: the owner's on anyone, anyone's on themselves, and that of someone
whom the owner knows on anyone but the owner."""

from memcal_tui.archive import messages, people
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.flags import links
from memcal_tui.home import Home
from memcal_tui.language import lexicon
from memcal_tui.language.facts import subject_key
from memcal_tui.language.words import name_words
from memcal_tui.store.database import Database

_SENDERS_MESSAGES = 500
_GROUP_SIZE = 3


def doubt(home: Home, subject: str, message_id: int) -> str | None:
    """Why this message cannot settle a fact about the subject, if it cannot."""
    db = home.db
    message = messages.get(db, message_id, chars=0)
    assert message
    if message.from_me:
        return None
    if _is_owner(home, subject):
        return f"M{message_id} is another person's claim about the owner"
    if message.contact_name or (not message.bulk and _is_known(db, message)):
        return None
    about_self = _names(subject, message.sender) or subject.casefold() == message.address
    # Anyone can write under a contact's name, but not from that contact's address.
    if about_self and not ("@" in message.address and _is_contact(db, subject)):
        return None
    return f"M{message_id} is a stranger's claim about somebody else"


def _is_owner(home: Home, subject: str) -> bool:
    """Also what is the owner's: "my bank", "the owner's car"."""
    about = subject_key(subject).split()
    if not lexicon.entries("notes.owner").isdisjoint(about[:1] + about[-1:]):
        return True
    signed = messages.own_names(home.db)
    return any(
        _names(subject, name, surname=False) for name in (*home.config.owner.aliases, *signed)
    )


def _names(subject: str, person: str, *, surname: bool = True) -> bool:
    """Whether the subject is that person, by all or part of their name, or is theirs."""
    about, name = name_words(subject_key(subject)), name_words(person)
    if not (about and name):
        return False
    shared = min(len(about), len(name))
    return about[:shared] == name[:shared] or (surname and set(about) <= set(name))


def _is_contact(db: Database, subject: str) -> bool:
    about = name_words(subject_key(subject))
    return any(name_words(name)[: len(about)] == about for name in people.contact_names(db))


def _is_known(db: Database, message: StoredMessage) -> bool:
    """The owner has written where this sender writes, an item already rested on the thread, or it
    is a group chat. Mail makes no group: one person can send it under any names."""
    return (
        messages.owner_writes_with(db, message, _SENDERS_MESSAGES)
        or any(
            link.since_message_id < message.id for link in links.in_threads(db, [message.thread_id])
        )
        or messages.count_chat_senders(db, message.thread_id, _SENDERS_MESSAGES) >= _GROUP_SIZE
    )
