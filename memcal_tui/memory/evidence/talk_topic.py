"""Weighs which of a thread's items some messages are about, by their words and the talk before."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cache, cached_property, lru_cache
from math import inf
from typing import NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.archive import messages
from memcal_tui.clock import MINUTE
from memcal_tui.language import places
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.words import common_words, stem, stems, words
from memcal_tui.memory.evidence.citations import cited_for
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.evidence.naming import (
    Described,
    not_in_passing,
    occasion_stems,
    present,
    title_terms,
)
from memcal_tui.store.database import Database
from memcal_tui.text import own_words

NAMES, HINTS, FITS = 2.0, 1.0, 0.5
"""How plainly a message speaks of an item: by a word that is its alone; by its date or a word that
others share; by its weekday, a period that holds it, or a person in its title."""
_FADING = 0.9
"""What is left of a mention after each later message."""
_TALK_MESSAGES = 24
_TALK_CHARS = 600
_EXCHANGE_MESSAGES = 8
_REPLY_SECONDS = 30 * MINUTE


class _Signs(NamedTuple):
    """What gives an item away in talk."""

    title: set[str]
    place: set[str]
    names: set[str]
    """The stems of its people's names, which come up for any reason."""
    day: date | None
    rests_on: set[int]


class Topic:
    """Around one cited message. The talk is read once, and only as far back as is needed."""

    def __init__(
        self,
        db: Database,
        message: Cited,
        cited: Sequence[Cited],
        item: Described,
        rivals: Sequence[Described],
        since: float = -inf,
    ) -> None:
        self._db, self._message, self._cited, self._since = db, message, cited, since
        self._item, self.rivals = item, rivals

    def in_cited(self, item: Described) -> float:
        return max(self._weight(one.message, one.said, item) for one in self._cited)

    def in_talk(self, item: Described) -> float:
        best = 0.0
        for age, (message_id, said) in enumerate(self._talk, start=1):
            if best >= NAMES * _FADING**age:
                break
            best = max(best, self._weight(message_id, said, item) * _FADING**age)
        return best

    def weight(self, item: Described) -> float:
        return self.in_cited(item) + self.in_talk(item)

    def rival_over(self, weight: float) -> Described | None:
        """The other item that is most spoken of, if it has at least that weight."""
        rival = max(self.rivals, key=self.weight, default=None)
        return rival if rival and self.weight(rival) >= weight and self.weight(rival) else None

    def joins_other_talk(self, item: Described) -> bool:
        """Whether the message comes in the middle of an exchange that never speaks of the item."""
        opening = next(one for one in self._cited if one.thread == self._message.thread)
        answered_at, is_running = opening.said_at, False
        earlier = [talk for talk in self._talk if talk[0] < opening.message]
        for message_id, said in earlier[:_EXCHANGE_MESSAGES]:
            if answered_at - said.at > _REPLY_SECONDS:
                break
            if self._weight(message_id, said, item):
                return False
            answered_at, is_running = said.at, True
        return is_running

    @cached_property
    def _signs(self) -> dict[int, _Signs]:
        at = self._message.said_at
        return {one.id: _signs_of(self._db, one, at) for one in (self._item, *self.rivals)}

    @cached_property
    def _shared(self) -> set[str]:
        """The terms that more than one of the items has."""
        terms = Counter(term for one in self._signs.values() for term in one.title | one.place)
        return {term for term, count in terms.items() if count > 1}

    @cached_property
    def _talk(self) -> list[tuple[int, Said]]:
        """Newest first."""
        message = self._message
        earlier = messages.latest_in_thread(
            self._db,
            message.thread,
            _TALK_MESSAGES,
            since=self._since,
            until=message.said_at,
            below_id=message.message,
        )
        rows = {row.id: row for row in messages.by_ids(self._db, earlier, chars=_TALK_CHARS)}
        return [
            (row.id, Said(own_words(row.text), row.sent_at))
            for message_id in earlier
            if (row := rows.get(message_id))
        ]

    def _weight(self, message_id: int, said: Said, item: Described) -> float:
        signs = self._signs[item.id]
        if message_id in signs.rests_on:
            return NAMES
        in_title = present(signs.title, said.text) and present(
            signs.title, not_in_passing(said.text)
        )
        found = in_title | present(signs.place, said.text)
        telling = found - self._shared - signs.names - _everyday_stems()
        if telling or (in_title and in_title == signs.title) or _gives_id(said.text, item):
            return NAMES
        by_word = HINTS if found - signs.names else FITS * bool(found)
        return by_word + _day_weight(said, signs.day, self._item.zone)


def _signs_of(db: Database, item: Described, at: float) -> _Signs:
    return _Signs(
        title_terms(item.title),
        set(map(stem, places.distinctive_terms(item.place) - common_words())),
        set(stems(" ".join(item.people))),
        item.day_at(at),
        set(cited_for(db, item.id)),
    )


def _gives_id(text: str, item: Described) -> bool:
    return item.public_id in text.upper() and item.public_id.lower() in words(text)


def _day_weight(said: Said, day: date | None, zone: ZoneInfo) -> float:
    if day is None or not (named := _named_days(said, None, zone)):
        return 0
    if (day, day) in named:
        return HINTS
    return FITS * any(first <= day <= last for first, last in _named_days(said, day, zone))


_named_days = lru_cache(maxsize=256)(named_days)


@cache
def _everyday_stems() -> frozenset[str]:
    return occasion_stems().union(map(stem, common_words()))
