"""The days and times of day that a text names. Compared with an item's; never written to it."""

from datetime import date

import msgspec

from memcal_tui.language.times import mentions

Clock = tuple[int, int]
"""The hour on a 12-hour dial, and the minute."""


class Times(msgspec.Struct, frozen=True):
    weekdays: frozenset[int] = frozenset()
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


def times_in(text: str) -> Times:
    weekdays, ahead, dates, clocks = set(), set(), set(), set()
    for mention in mentions.find_mentions(text):
        value = mention.value
        if isinstance(value, mentions.TimeOfDay):
            clocks.add((value.hour % 12, value.minute))
        elif isinstance(value, mentions.Day):
            if value.weekday is not None:
                weekdays.add(value.weekday)
            if value.ahead is not None and value.ahead >= 0:
                ahead.add(value.ahead)
            if value.day:
                dates.add((value.month or 0, value.day))
                if value.either_order and value.month:
                    dates.add((value.day, value.month))
    return Times(frozenset(weekdays), frozenset(ahead), frozenset(dates), frozenset(clocks))
