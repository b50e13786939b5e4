"""The days and times of day that a text names. Compared with an event's; never written to it."""

import re
from collections.abc import Iterator
from datetime import date

import msgspec

from memcal_tui.plans.timewords import DAYS_AHEAD, MONTHS, WEEKDAYS

WEEKDAY_OF = {word: number for number, names in enumerate(WEEKDAYS) for word in names}
AHEAD_OF = {word: number for number, names in enumerate(DAYS_AHEAD) for word in names}
MONTH_OF = {word: number for number, names in enumerate(MONTHS, 1) for word in names}

# Each is also an everyday word, in its own language or another.
_NOT_A_DAY = re.compile(
    r"(?:guten|heute|am) morgen|(?:la|esta) manana|the sun|\b(?:i|he|she|we|they|just) sat\b"
    r"|(?<!on )(?<!next )(?<!this )\bmon (?!\d|at )|\bwed (?=love|like|be|have|need|better)"
)
_NAMED_DATE = re.compile(
    r"(?<![\d:])(\d{1,2})(?:st|nd|rd|th|er|\.)? ?(?:of |de )?(?=([^\W\d]{3,}))"
)
_MONTH_FIRST = re.compile(r"\b([a-z]{3,9})\.? (\d{1,2})(?![\d:])")
_NUMERIC_DATE = re.compile(r"(?<![\d.:/])(\d{1,2})(?:/(\d{1,2})(?!\d)|\.(\d{1,2})\.)")
_YEAR_FIRST = re.compile(
    r"(?:\d{4}-|(?<!\d))(\d{1,2}) ?[-月월] ?(\d{1,2})(?:(?<=-\d\d)\b|[日号일])"
)
_DAY_ALONE = re.compile(
    r"(?<![\d:.])(\d{1,2})(?:(?:st|nd|rd|th)\b|[日号일]|-?го\b)|\b(?:am|den) (\d{1,2})\.(?!\d)"
    r"|\b(?:le|el|del|du|il|dia) (\d{1,2})\b(?![:.h]\d| ?%)"
)
_CLOCK = re.compile(
    r"(?<![\d.:,$€£/])([01]?\d|2[0-3])(?:[:.hu]([0-5]\d)(?![\d%€]|\.\d| ?(?:€|eur))"
    r"| ?(?:[ap]\.?m\b|h\b|uhr|uur|o.?clock|ish\b|[時时点點시]))"
    r"|\b(?:at|um|ab|las|alle|as|om|kl\.?|в|о|half|around|from|after|until|gegen"
    r"|make it|make that) "
    r"([01]?\d|2[0-3])(?![\d%/]|[:.hu]\d|st|nd|rd|th)"
    r"|(?:(?<=[a-z], )|(?<=day )|(?<=day\? ))(1[0-2]|[5-9])(?=[.,?!](?!\d)|$| at )"
)
_HOUR_IN_WORDS = re.compile(
    r"\b(?:noon|midday|midi|mediodia|mezzogiorno|meio.dia)\b|\b(?:at|half|um|halb|las|alle) "
    r"(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|zwei|drei|vier|funf|sechs|"
    r"sieben|acht|neun|zehn|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|sette|otto|nove)\b"
)
_DIGIT = re.compile(r"\d")
Clock = tuple[int, int]
"""The hour on a 12-hour dial, and the minute."""
_SOME_HOUR = (-1, -1)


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


def times_in(plain: str, day_words: list[str]) -> Times:
    """Of folded text, given the names of days among its words."""
    for found in _NOT_A_DAY.findall(plain) if day_words else ():
        day_words = list(day_words)
        for word in set(found.split()).intersection(day_words):
            day_words.remove(word)
    numbered = _DIGIT.search(plain)
    if not (numbered or day_words):
        return NO_TIMES
    clocks = {_SOME_HOUR} if _HOUR_IN_WORDS.search(plain) else set()
    for hour, minute, *bare_hour in _CLOCK.findall(plain) if numbered else ():
        clocks.add((int(hour or "".join(bare_hour)) % 12, int(minute or 0)))
    return Times(
        frozenset(WEEKDAY_OF[word] for word in day_words if word in WEEKDAY_OF),
        frozenset(AHEAD_OF[word] for word in day_words if word in AHEAD_OF),
        _dates(plain) if numbered else frozenset(),
        frozenset(clocks),
    )


def _dates(plain: str) -> frozenset[tuple[int, int]]:
    dates = {(month, day) for month, day in _with_months(plain) if month <= 12 and 0 < day <= 31}
    alone = {int("".join(found)) for found in _DAY_ALONE.findall(plain)}
    alone -= {day for _, day in dates}
    return frozenset(dates.union((0, day) for day in alone if 0 < day <= 31))


def _with_months(plain: str) -> Iterator[tuple[int, int]]:
    for day, word in _NAMED_DATE.findall(plain):
        if word in MONTH_OF:
            yield MONTH_OF[word], int(day)
    for word, day in _MONTH_FIRST.findall(plain):
        if word in MONTH_OF:
            yield MONTH_OF[word], int(day)
    for month, day in _YEAR_FIRST.findall(plain):
        yield int(month), int(day)
    for first, slashed, dotted in _NUMERIC_DATE.findall(plain):
        yield int(slashed or dotted), int(first)
        if slashed:
            yield int(first), int(slashed)
