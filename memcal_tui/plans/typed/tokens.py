"""Finds days and times of day in text, counted from the day on which it was said."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta

from msgspec import Struct

from memcal_tui.plans.timewords import DAYS_AHEAD, MONTHS, WEEKDAYS


class Day(Struct, frozen=True):
    readings: tuple[date, ...]
    """The likeliest first. Empty for a date that does not exist."""
    weekday: bool = False


class Hour(Struct, frozen=True):
    readings: tuple[time, ...]
    """Two without am or pm; none for a time that does not exist."""
    bare: bool = False
    """Only a number, which in a message is seldom a time."""


class Until(Struct, frozen=True):
    """What stands between a start and an end."""


class Token(Struct, frozen=True):
    begin: int
    end: int
    value: Day | Hour | Until


def _any_of(table: Sequence[frozenset[str]]) -> str:
    return "|".join(sorted(frozenset().union(*table), key=lambda word: (-len(word), word)))


_MONTH, _ORDINAL = f"(?:{_any_of(MONTHS)})", r"(?:st|nd|rd|th|er)"
_NOT_A_CLOCK = r"(?![:.]\d|\s?[ap]\.?m\b)"
_TOKEN = re.compile(
    rf"""(?<![\w$€£#])(?:
      (?P<iso>\d{{4}}-\d\d-\d\d)t?
    | (?P<day>\d\d?){_ORDINAL}?\.?\ ?(?:of\ |de\ )?(?P<month>{_MONTH})\b(?!\ \d\d?\b{_NOT_A_CLOCK},)
      (?:,?\ (?P<year>(?:19|2[012])\d\d)\b)?
    | (?P<month2>{_MONTH})\.?\ ?(?:the\ )?(?P<day2>\d\d?){_ORDINAL}?\b{_NOT_A_CLOCK}
      (?:,?\ (?P<year2>(?:19|2[012])\d\d)\b)?
    | (?P<first>\d\d?)/(?P<second>\d\d?)(?:/(?P<year3>\d{{4}}|\d\d))?\b
    | (?P<ordinal>\d\d?){_ORDINAL}\b
    | (?P<next>next\ )?(?P<weekday>{_any_of(WEEKDAYS)})\b
    | (?P<ahead>{_any_of(DAYS_AHEAD)})\b
    | in\ (?P<count>\d{{1,3}}|a)\ (?P<unit>day|week)s?\b
    | (?P<named>noon|midday|midnight)\b
    | (?P<at>(?:at|um|alle|om|las)\ |@\ ?)?(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d))?
      \ ?(?P<suffix>[ap]\.?m\b\.?|(?<=\d)[aph]\b|uhr\b|o.?clock\b|ish\b)?(?!\w)
    | (?:to|until|till|through)\b
    ) | [-–—]""",
    re.VERBOSE,
)


def scan(text: str, said: date) -> Iterator[Token]:
    """`text` is folded."""
    for found in _TOKEN.finditer(text):
        value = _hour(found) or _day(found, said) or Until()
        yield Token(found.start(), found.end(), value)


def _hour(found: re.Match[str]) -> Hour | None:
    if found["named"]:
        return Hour((time(0 if found["named"] == "midnight" else 12),))
    if not found["hour"]:
        return None
    hour, minute, suffix = int(found["hour"]), int(found["minute"] or 0), found["suffix"] or " "
    bare = not (found["at"] or found["suffix"] or re.search("[:h]", found[0]))
    if hour > 23 or minute > 59 or (suffix[0] == "a" and hour > 12):
        return Hour((), bare)
    if suffix[0] in "ap":
        hours = [hour % 12 + 12 * (suffix[0] == "p")]
    elif hour > 12 or found["hour"].startswith("0") or "h" in found[0].removesuffix("ish"):
        hours = [hour]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return Hour(tuple(time(each, minute) for each in hours), bare)


def _day(found: re.Match[str], said: date) -> Day | None:
    year = found["year"] or found["year2"] or found["year3"]
    if found["iso"]:
        year, month, day = found["iso"].split("-")
        return Day(_dated(int(month), int(day), year, said))
    if month := found["month"] or found["month2"]:
        day = found["day"] or found["day2"]
        return Day(_dated(_place(month, MONTHS) + 1, int(day), year, said))
    if found["first"]:
        first, second = int(found["first"]), int(found["second"])
        both = {*_dated(first, second, year, said), *_dated(second, first, year, said)}
        return Day(tuple(sorted(both)))
    if found["ordinal"]:
        coming = (said + timedelta(days) for days in range(62))
        return Day(tuple(day for day in coming if day.day == int(found["ordinal"]))[:1])
    if found["weekday"]:
        days = (_place(found["weekday"], WEEKDAYS) - said.weekday()) % 7
        later = found["next"] and said.weekday() + days < 7
        ahead = (days + 7, days) if later else (days,)
        return Day(tuple(said + timedelta(each) for each in ahead), weekday=True)
    if found["ahead"]:
        return Day((said + timedelta(_place(found["ahead"], DAYS_AHEAD)),))
    if found["unit"]:
        count = 1 if found["count"] == "a" else int(found["count"])
        return Day((said + timedelta(count * (7 if found["unit"] == "week" else 1)),))
    return None


def _place(word: str, table: Sequence[frozenset[str]]) -> int:
    return next(place for place, forms in enumerate(table) if word in forms)


def _dated(month: int, day: int, year: str | None, said: date) -> tuple[date, ...]:
    """With no year, the first such date that is not over a month past."""
    years = [int(year) + 2000 * (len(year) == 2)] if year else range(said.year - 1, said.year + 5)
    for each in years:
        with suppress(ValueError):
            found = date(each, month, day)
            if 1900 <= each <= 2200 and (year or (said - found).days <= 31):
                return (found,)
    return ()


def likeliest(readings: Sequence[time], near: time | None) -> time:
    """The reading closest to the plan's present time or, with none, to mid-afternoon."""
    target = near or time(14, 29)
    minutes = target.hour * 60 + target.minute
    return min(readings, key=lambda each: abs(each.hour * 60 + each.minute - minutes))
