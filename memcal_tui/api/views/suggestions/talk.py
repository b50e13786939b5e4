"""The messages to read beside a lead, as the evidence check would get them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

from memcal_tui.archive import messages
from memcal_tui.clock import HOUR
from memcal_tui.errors import Refusal
from memcal_tui.language import lexicon
from memcal_tui.language.words import stems, title_terms
from memcal_tui.memory.evidence import citations
from memcal_tui.memory.evidence.asides import near_quotes
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.store.database import Database
from memcal_tui.text import folded

_BEFORE, _AFTER = 6, 10
REACH_SECONDS = 3 * HOUR
_SEARCHED, _MOST_FOLLOW_UPS, _SEARCHED_CHARS = 100, 6, 400


def neighbours(db: Database, message_ids: Collection[int]) -> set[int]:
    """What was said shortly before and after these, in their threads. Muted text is left out."""
    near: set[int] = set()
    for message in messages.by_ids(db, message_ids, chars=0):
        near.update(messages.before(db, message.id, _BEFORE, since=message.sent_at - REACH_SECONDS))
        later = messages.by_ids(db, messages.after(db, message.id, _AFTER), chars=0)
        near.update(m.id for m in later if m.sent_at <= message.sent_at + REACH_SECONDS)
    return near.difference(message_ids)


def follow_ups(db: Database, message_ids: Collection[int], title: str) -> set[int]:
    """Later messages of their threads that name the plan, or tell how a search has ended.

    Whoever goes to find another place or time may come back with it a day later.
    """
    terms, outcome = title_terms(title), lexicon.pattern("suggest.outcome")
    later = {
        later_id
        for message_id in message_ids
        for later_id in messages.after(db, message_id, _SEARCHED)
    }
    by_thread = defaultdict(list)
    for message in messages.by_ids(db, sorted(later - {*message_ids}), chars=_SEARCHED_CHARS):
        signs = 2 * bool(outcome.search(folded(message.text)))
        if signs := signs + (not terms.isdisjoint(stems(message.text))):
            by_thread[message.thread_id].append((-signs, message.id))
    return {
        found_id for found in by_thread.values() for _, found_id in sorted(found)[:_MOST_FOLLOW_UPS]
    }


def citable(db: Database, message_ids: Iterable[int]) -> list[Cited]:
    """Oldest first, without those that could not be evidence, such as an assistant's replies."""
    cited = []
    for message_id in message_ids:
        with suppress(Refusal):
            cited += citations.check(db, [Citation(message_id, "")], "owner")
    return near_quotes(sorted(cited, key=lambda message: message.order))
