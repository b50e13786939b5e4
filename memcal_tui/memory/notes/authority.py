"""Whose word settles a fact: the owner's on anyone, anyone's on themselves, and that of someone
whom the owner knows on anyone but the owner."""

from memcal_tui.archive.people import CONTACT_NAME
from memcal_tui.home import Home
from memcal_tui.language import lexicon
from memcal_tui.language.facts import subject_key
from memcal_tui.language.words import name_words
from memcal_tui.store.database import Database

_SENDERS_MESSAGES = 500
_GROUP_SIZE = 3
_OWN = "from_me AND kind = 'message'"
# Steps through the index from name to name, however many messages each has.
_OWN_NAMES = f"""WITH RECURSIVE own (name) AS (
    SELECT min(sender) FROM messages WHERE {_OWN}
    UNION ALL SELECT (SELECT min(sender) FROM messages WHERE {_OWN} AND sender > name)
    FROM own WHERE name IS NOT NULL) SELECT name FROM own WHERE name IS NOT NULL"""


def doubt(home: Home, subject: str, message_id: int) -> str | None:
    """Why this message cannot settle a fact about the subject, if it cannot."""
    db = home.db
    from_me, sender, address, contact, thread_id, bulk = db.rows(
        f"""SELECT from_me, sender, address, {CONTACT_NAME}, thread_id, bulk
        FROM messages m WHERE id = ?""",
        [message_id],
    )[0]
    if from_me:
        return None
    if _is_owner(home, subject):
        return f"M{message_id} is another person's claim about the owner"
    if contact or (not bulk and _is_known(db, message_id, thread_id, sender, address)):
        return None
    about_self = _names(subject, sender) or subject.casefold() == address
    # Anyone can write under a contact's name, but not from that contact's address.
    if about_self and not ("@" in address and _is_contact(db, subject)):
        return None
    return f"M{message_id} is a stranger's claim about somebody else"


def _is_owner(home: Home, subject: str) -> bool:
    """Also what is the owner's: "my bank", "the owner's car"."""
    about = subject_key(subject).split()
    if not lexicon.entries("notes.owner").isdisjoint(about[:1] + about[-1:]):
        return True
    signed = home.db.column(_OWN_NAMES)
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
    return any(
        name_words(name)[: len(about)] == about
        for name in db.column("SELECT DISTINCT name FROM contacts")
    )


def _is_known(db: Database, message_id: int, thread_id: int, sender: str, address: str) -> bool:
    """The owner has written where this sender writes, a plan already rested on the thread, or it
    is a group chat. Mail makes no group: one person can send it under any names."""
    phrase = sender.replace('"', '""')
    return bool(
        db.value(
            f"""SELECT EXISTS (SELECT 1 FROM messages INDEXED BY own_messages
                WHERE {_OWN} AND sender IN ({_OWN_NAMES}) AND thread_id IN (
                SELECT :thread UNION SELECT m.thread_id FROM (
                    SELECT rowid AS found FROM message_words WHERE message_words MATCH :match
                    ORDER BY rowid DESC LIMIT {_SENDERS_MESSAGES})
                CROSS JOIN messages m ON m.id = found
                WHERE m.sender = :sender AND m.address = :address))
            OR EXISTS (SELECT 1 FROM links WHERE thread_id = :thread AND since_message < :message)
            OR (SELECT count(DISTINCT sender) >= {_GROUP_SIZE} FROM (
                SELECT sender FROM messages WHERE thread_id = :thread
                AND NOT instr(address, '@') ORDER BY sent_at DESC LIMIT {_SENDERS_MESSAGES}))""",
            {
                "thread": thread_id,
                "message": message_id,
                "match": f'sender:"{phrase}"',
                "sender": sender,
                "address": address,
            },
        )
    )
