"""Chooses the earlier messages that give a thread's open ones their meaning."""

from collections.abc import Iterator
from math import inf, nextafter

from memcal_tui.archive import messages, pages
from memcal_tui.archive.pages import Archived
from memcal_tui.clock import DAY
from memcal_tui.dream.llm.exchange import tokens
from memcal_tui.flags import reviews
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.store.database import Database
from memcal_tui.text import own_words, printable

LEAST_TOKENS, MOST_TOKENS = 600, 2_000
"""For one thread. The night's budget decides where between them."""
_OLDEST, _SEARCHED = 30 * DAY, 150
_ALWAYS_LAST = 3
_ENVELOPE_TOKENS = 24


def choose(db: Database, first: Archived, asked: list[int], room: int) -> list[Archived]:
    """What fits `room` tokens of the messages before `first`, oldest first.

    There are none for a conversation with the assistant, and none that the owner dismissed.
    """
    if first.role:
        return []
    since = nextafter(first.sent_at - _OLDEST, inf)
    earlier = messages.before(db, first.id, _SEARCHED, by_people=True, since=since)
    before = [message_id for message_id in reversed(earlier) if message_id not in asked]
    dismissed = reviews.dismissed(db, before, ["owner"])
    # A token is about three characters, so one message takes a third of the room at most.
    found = pages.fetch(db, [m for m in before if m not in dismissed], room)
    sizes = [_ENVELOPE_TOKENS + tokens(text_of(message)) for message in found]
    if sum(sizes) + _ENVELOPE_TOKENS <= room:
        return found[::-1]
    chosen: set[int] = set()
    for index in _by_worth(found):
        if room < 2 * _ENVELOPE_TOKENS:
            break
        if index not in chosen and sizes[index] <= room:
            chosen.add(index)
            room -= sizes[index]
    return [found[index] for index in sorted(chosen, reverse=True)]


def text_of(message: Archived) -> str:
    """Without the older mail that it quotes, unless it is a bare forward."""
    return printable(own_words(message.text).strip() or message.text) + "…" * message.truncated


def _by_worth(newest_first: list[Archived]) -> Iterator[int]:
    """Indexes, some twice: the last few, those that could hold a plan, then the chatter."""
    indexes = range(len(newest_first))
    yield from indexes[:_ALWAYS_LAST]
    for index in indexes:
        if speaks_of_time(text_of(newest_first[index])):
            # The message before it often says what the time is for.
            yield from indexes[index : index + 2]
    yield from indexes
