"""Matches a person, as an item names them, to the senders of messages."""

import re
from collections.abc import Collection

from memcal_tui.archive import messages
from memcal_tui.archive.people import identity
from memcal_tui.language import lexicon
from memcal_tui.language.words import stop_words, words
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.store.database import Database
from memcal_tui.text import folded

ADDRESS = re.compile(r"[^\s<>]+@[^\s<>]+")
_SENDERS_A_THREAD = 200


def is_person(person: str, message: Cited) -> bool:
    """Whether the sender is that person, by address or by name."""
    addresses = set(ADDRESS.findall(folded(person)))
    if addresses & {message.address, *ADDRESS.findall(folded(message.sender))}:
        return True
    name, sender = name_parts(person), name_parts(message.sender)
    short, long = sorted((name, sender), key=len)
    same_name = bool(short) and set(short) <= set(long)
    return same_name or identity(person) in (message.address, identity(message.sender))


def recent_senders(db: Database, thread_ids: Collection[int]) -> set[tuple[str, str]]:
    """Name and address."""
    return {
        sender
        for thread_id in thread_ids
        for sender in messages.senders(db, thread_id, _SENDERS_A_THREAD)
    }


def name_parts(person: str) -> list[str]:
    titles = lexicon.entries("people.titles")
    spoken = [word for word in words(ADDRESS.sub(" ", person)) if word not in titles]
    return [word for word in spoken if word not in stop_words()] or spoken
