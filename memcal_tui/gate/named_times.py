"""The days and times of day that a text names. Compared with an item's; never written to it."""

from datetime import date
from functools import cache, lru_cache

import msgspec

from memcal_tui.language import lexicon
from memcal_tui.language.times import mentions
from memcal_tui.language.times.vocabulary import ENGLISH, vocabulary

_COUNTING = frozenset(
    "weekday weekdays weekday_short month month_short ahead holiday next last following previous "
    "unit number ordinal fraction half_hour named_hour count minutes one next_but_one".split()
)
"""The tags of words that can give a day or an hour, or alter one."""
Clock = tuple[int, int]
"""The hour on a 12-hour dial, and the minute."""


class Times(msgspec.Struct, frozen=True):
    weekdays: frozenset[int] = frozenset()
    """Those that come without a date."""
    ahead: frozenset[int] = frozenset()
    """Today is 0 and tomorrow 1."""
    dates: frozenset[tuple[int, int]] = frozenset()
    """Month, or 0 if none is given, and day."""
    clocks: frozenset[Clock] = frozenset()

    @property
    def names_a_day(self) -> bool:
        return bool(self.weekdays or self.ahead or self.dates)

    def has_date(self, day: date) -> bool:
        return (day.month, day.day) in self.dates or (0, day.day) in self.dates


NO_TIMES = Times()


def times_in(text: str, words: list[str]) -> Times:
    """Most chat that names a time has only a word such as "tomorrow", which needs no grammar."""
    opening = [word for word in words if _opens(word)] if text.isascii() else []
    # "This morning" is a day too.
    if (
        len(opening) == 1
        and opening[0] in lexicon.entries("gate.plain_days")
        and "this" not in words
    ):
        return _of_word(opening[0])
    return _read(text)


@lru_cache(maxsize=1 << 16)
def _opens(word: str) -> bool:
    tags = vocabulary(ENGLISH).tags.get(word, ())
    return not (word.isalpha() and _COUNTING.isdisjoint(tags))


@cache
def _of_word(word: str) -> Times:
    return _read(word)


def _read(text: str) -> Times:
    weekdays, ahead, dates, clocks = set(), set(), set(), set()
    for mention in mentions.find_mentions(text):
        value = mention.value
        if isinstance(value, mentions.TimeOfDay):
            clocks.add((value.hour % 12, value.minute))
        elif isinstance(value, mentions.Day):
            if value.weekday is not None and not value.day:
                weekdays.add(value.weekday)
            if value.ahead is not None and value.ahead >= 0:
                ahead.add(value.ahead)
            if value.day:
                dates.add((value.month or 0, value.day))
                if value.either_order and value.month:
                    dates.add((value.day, value.month))
    return Times(frozenset(weekdays), frozenset(ahead), frozenset(dates), frozenset(clocks))
