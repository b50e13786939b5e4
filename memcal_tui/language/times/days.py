"""The grammar of days: "next Friday", "12-14 March", "3/7", "the Monday after"."""

import re

from msgspec.structs import replace

from memcal_tui.language.times.mention_values import YEARS, Day
from memcal_tui.language.times.numbers import (
    cardinal,
    counts_something,
    is_marked,
    ordinal,
    stands_alone,
)
from memcal_tui.language.times.tokens import Tokens
from memcal_tui.language.times.vocabulary import ENGLISH

FoundDay = tuple[Day, int]

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d))?")
_NO_DATES = frozenset({"24/7", "1/2", "1/3", "2/3", "1/4", "3/4", "10/10"})
_WEEKDAY = ("weekday", "weekdays", "weekday_short")
_MONTH = ("month", "month_short")
_RANGE = ("dash", "to", "until", "or", "and")
_CLOCK_SUFFIX = ("meridiem", "oclock", "ish")
_HOURS_MARKED = ("fr", "es", "it", "pt")
"""In these an hour always has its word, so the number in "vendredi 11" is a date."""


def day_at(tokens: Tokens, at: int, previous: Day | None = None) -> FoundDay | None:
    """`previous` is a day that ends just before, with at most a word between."""
    if tokens[at].text[:1].isdigit() and is_marked(tokens, at):
        return None
    found = _date_at(tokens, at, previous)
    if not found and tokens[at].tags:
        found = _holiday_or_weekday(tokens, at) or _period(tokens, at) or _named(tokens, at)
    return found or (_day_alone(tokens, at, previous) if tokens[at].is_number else None)


def _date_at(tokens: Tokens, at: int, previous: Day | None = None) -> FoundDay | None:
    token = tokens[at]
    if not token.is_number:
        return _nth_weekday(tokens, at) if "last" in token.tags else _month_first(tokens, at)
    if token.digits is None and (found := _in_digits(tokens, at, previous)):
        return found
    # Every other date goes on after its number, with a word that is known or a mark.
    following = tokens[at + 1]
    if not (following.tags or following.text == "."):
        return _month_first(tokens, at)
    return (
        _marked_date(tokens, at)
        or _nth_weekday(tokens, at)
        or _day_first(tokens, at)
        or _month_first(tokens, at)
    )


def _value(tokens: Tokens, at: int, tags: tuple[str, ...]) -> int | None:
    found = tokens[at].tags
    for tag in tags:
        if tag in found:
            return int(found[tag])
    return None


def _in_digits(tokens: Tokens, at: int, previous: Day | None) -> FoundDay | None:
    text, after = tokens[at].text, at + 1
    if found := _YEAR_FIRST.fullmatch(text):
        full_year, month, day = map(int, found.groups())
        return Day(day=day, month=month, year=full_year), after + (tokens[after].text == "t")
    if not (found := _YEAR_LAST.fullmatch(text)) or tokens[after].has(*_CLOCK_SUFFIX):
        return None
    day, month = int(found[1]), int(found[3])
    year = int(found[4]) + 2000 * (len(found[4]) == 2) if found[4] else None
    led = bool(previous) or tokens[at - 1].has("on", "date_article") or tokens.typed
    if found[2] == "." and not year:
        if not _is_dotted_date(tokens, at, day, found[3], led):
            return None
        after += tokens[after].text == "." and tokens.joined(after)
    elif not (year or led) and (text in _NO_DATES or counts_something(tokens, after)):
        timed = any(
            token.has("meridiem") or ":" in token.text for token in tokens[after : after + 2]
        )
        if not timed:
            return None
    plausible = 0 < min(day, month) <= 12 and max(day, month) <= 31 and (year or 0) <= 2050
    if not tokens.typed and (not plausible or tokens[at - 1].has("numbered")):
        return None
    return Day(day=day, month=month, year=year, either_order=found[2] != "."), after


def _is_dotted_date(tokens: Tokens, at: int, day: int, month: str, led: bool) -> bool:
    """ "10.3." and "am 10.3" are dates. "At 10.05." and "10.3 miles" are not."""
    closed = tokens[at + 1].text == "." and tokens.joined(at + 1)
    english = tokens.language == ENGLISH
    as_clock = tokens[at - 1].has("at", "about") or (english and month in ("05", "10", "11", "12"))
    if int(month) > 12 or (as_clock and day <= 24):
        return False
    timed = tokens[at + 2].text[:1].isdigit()
    return (led and (closed or len(month) == 1)) or (closed and (timed or not english))


def _marked_date(tokens: Tokens, at: int) -> FoundDay | None:
    """2027年3月12日."""
    if not (opening := cardinal(tokens, at)) or tokens[opening[1]].text.isascii():
        return None
    parts: dict[str, int] = {}
    for mark in ("year_mark", "month_mark", "day_mark"):
        if mark == "month_mark" and parts and (month := _value(tokens, at, _MONTH)):
            parts[mark], at = month, at + 1
        elif (number := cardinal(tokens, at)) and tokens[number[1]].has(mark):
            parts[mark], at = number[0], number[1] + 1
    if not 0 < parts.get("day_mark", 0) <= 31:
        return None
    month = parts.get("month_mark")
    return Day(day=parts["day_mark"], month=month, year=parts.get("year_mark")), at


def _day_number(tokens: Tokens, at: int) -> tuple[int, int] | None:
    found = ordinal(tokens, at) or cardinal(tokens, at)
    if not found or not 0 < found[0] <= (99 if tokens.typed else 31):
        return None
    number, after = found
    return number, after + (
        tokens[after].has("day_mark")
        or (tokens[after].text == "day" and tokens[after + 1].has("of"))
    )


def _month_after(tokens: Tokens, at: int) -> tuple[int, int] | None:
    at += tokens[at].text in (".", "-", "/") and tokens.joined(at)
    at = tokens.skip(at, "of")
    month = _value(tokens, at, _MONTH)
    # "At 5 may be better."
    if month is None or (tokens[at].text == "may" and tokens[at + 1].has("after_may")):
        return None
    return month, at + 1


def _year_after(tokens: Tokens, at: int) -> tuple[int | None, int]:
    place = at + (tokens[at].text == ".")
    place += tokens[place].text in (",", "-") or tokens[place].has("of")
    year = tokens[place].digits
    # In "12 March 1930" the number is a time.
    if year in YEARS and not tokens[place + 1].has(*_CLOCK_SUFFIX):
        return year, place + 1
    return None, at


def _day_first(tokens: Tokens, at: int) -> FoundDay | None:
    if not (number := _day_number(tokens, at)):
        return None
    day, after = number
    if tokens.language == ENGLISH and tokens[after - 1].has("number") and not tokens.typed:
        return None
    if month := _month_after(tokens, after):
        following = _day_number(tokens, month[1])
        # In "at 7 March 12" the month goes with the second number.
        if following and tokens[at - 1].has("at") and tokens.language == ENGLISH:
            return None
        year, after = _year_after(tokens, month[1])
        return Day(day=day, month=month[0], year=year), after
    link = after + (tokens[after].text == ".")
    if tokens[link].has(*_RANGE) and not tokens[at - 1].has("at"):
        last = _day_number(tokens, tokens.skip(link + 1, "the", "date_article"))
        if last and (month := _month_after(tokens, last[1])):
            year = _year_after(tokens, month[1])[0]
            earlier = day > last[0] and not tokens[link].has("or")
            if earlier and month[0] == 1:
                return Day(day=day, month=12, year=year and year - 1), link
            return Day(day=day, month=month[0] - earlier, year=year), link
    place = tokens.skip(after, "of", "the")
    if place > after and (relative := _relative(tokens, place, "month")):
        return Day(day=day, months=relative[0]), relative[1]
    return None


def _month_first(tokens: Tokens, at: int) -> FoundDay | None:
    if (month := _value(tokens, at, _MONTH)) is None:
        return None
    place = tokens.skip(at + 1 + (tokens[at + 1].text == "."), "the")
    if not (number := _day_number(tokens, place)):
        return None
    day, after = number
    if tokens[after].has(*_CLOCK_SUFFIX, "unit") or _month_after(tokens, after):
        return None
    timed = cardinal(tokens, after) or tokens[after].text[:1].isdigit()
    if tokens[place].digits is None and counts_something(tokens, after) and not timed:
        return None
    year, after = _year_after(tokens, after)
    if year is None and tokens[after].has("dash") and tokens[after + 1].digits:
        year = _year_after(tokens, after + 2)[0]
    return Day(day=day, month=month, year=year), after


def _day_alone(tokens: Tokens, at: int, previous: Day | None) -> FoundDay | None:
    """ "The 17th", "am 17.", "le 17", and the last number of "Friday 23" or "March 12-14"."""
    if not (number := _day_number(tokens, at)):
        return None
    day, after = number
    if tokens[after].has(*_CLOCK_SUFFIX) and not tokens[after].has("on"):
        return None
    ranged = previous if tokens[tokens.before(at, "the", "date_article")].has(*_RANGE) else None
    after_weekday = previous is not None and not ranged and not previous.is_dated
    same_month = ranged if ranged and ranged.month and (ranged.day or day) < day else None
    if ordinal(tokens, at):
        is_date = tokens.typed or _ordinal_is_date(
            tokens, at, after, day, after_weekday, bool(ranged)
        )
    elif tokens[at - 1].has("date_article") and (day > 1 or tokens[at].digits):
        dotted = tokens[after].text == "." and tokens.language == "de"
        is_date, after = dotted or stands_alone(tokens, after), after + dotted
    elif not tokens[at].digits or _clock_follows(tokens, after):
        return None
    elif same_month:
        # A dash that is spaced on one side only is no range.
        even = not tokens[at - 1].has("dash") or tokens.joined(at) == tokens.joined(at - 1)
        is_date = even and stands_alone(tokens, after)
    else:
        no_hour = day > 12 or tokens.language in _HOURS_MARKED
        is_date = after_weekday and (
            _time_follows(tokens, after) or (no_hour and stands_alone(tokens, after))
        )
    if not is_date:
        return None
    if same_month:
        year, after = _year_after(tokens, after)
        return Day(day=day, month=same_month.month, year=year or same_month.year), after
    return Day(day=day), after


def _ordinal_is_date(
    tokens: Tokens, at: int, after: int, day: int, after_weekday: bool, ranged: bool
) -> bool:
    """Unlike "her 7th", "the 3rd floor", "5th and Main" and "the second one"."""
    before, following = tokens[at - 1], tokens[after]
    if following.has("and") and tokens[after + 1].capital and not tokens[after + 1].tags:
        return False
    if after_weekday:
        return following.has("fraction") or not following.has("counted", "street")
    led = before.has("the", "date_article")
    alone = stands_alone(tokens, after) or following.text[:1].isdigit()
    if not tokens[at].digits:
        return alone and (ranged or (led and (day > 3 or tokens[at - 2].has("on", "to"))))
    if led and tokens[at - 2].has("on") and not counts_something(tokens, after):
        return True
    led = led or ranged or not before.text[:1].isalnum()
    return alone and (led or before.has("cue", "to", "or", "from", "until", "negation", "left"))


def _time_follows(tokens: Tokens, at: int) -> bool:
    """As in "Friday 12 at 4". In "Friday 7 30" the number before is the hour."""
    if tokens[at].has("at"):
        return tokens[at + 1].text[:1].isdigit()
    minutes = tokens[at].digits in (15, 30, 45)
    return tokens[at].text[:1].isdigit() and not (minutes or tokens[at + 1].has("unit"))


def _clock_follows(tokens: Tokens, at: int) -> bool:
    """The number starts a range of hours: "Freitag 14-16 Uhr"."""
    linked = tokens[at].has("dash", "to", "until") and not tokens[at].has("at")
    return linked and tokens[at + 2].has(*_CLOCK_SUFFIX)


def _weekday_number(tokens: Tokens, at: int) -> int | None:
    token = tokens[at]
    weekday = _value(tokens, at, _WEEKDAY)
    if weekday is None or token.has("weekday", "weekdays") or tokens.typed:
        return weekday
    if token.has("everyday") and tokens[at + 1].text.isalpha() and not tokens[at + 1].tags:
        # "Sun protection", but "Sun brunch at 11".
        led = tokens[at - 1].has("on", "this", "next", "to", "cue", "every", "negation")
        timed = any(near.text[:1].isdigit() for near in tokens[at + 2 : at + 5])
        return weekday if led or timed else None
    if tokens.language == ENGLISH or len(token.text) > 4:
        return weekday
    # "So", "do" and "mar" are days only before a date or a time.
    place = at + 1 + (tokens[at + 1].text == ".")
    place = tokens.skip(place + (tokens[place].text == ","), "at", "date_article")
    timed = tokens[place].text[:1].isdigit() and (
        tokens[place].digits is None
        or tokens[at + 1].text == "."
        or tokens[place + 1].has("oclock", *_MONTH)
        or tokens[place + 1].text == "."
    )
    return weekday if timed and (token.capital or token.text != "so") else None


def _holiday_or_weekday(tokens: Tokens, at: int) -> FoundDay | None:
    """ "On Good Friday" is a holiday. In "I'm good friday" it is any Friday."""
    token = tokens[at]
    if token.has("holiday") and (token.capital or tokens[at - 1].has("on", "to", "for")):
        return _named(tokens, at)
    return _weekday(tokens, at)


def _weekday(tokens: Tokens, at: int) -> FoundDay | None:
    lead = tokens[at]
    place = at + lead.has("this", "next", "next_but_one", "last", "following", "previous")
    if (weekday := _weekday_number(tokens, place)) is None:
        return None
    day, after = Day(weekday=weekday, part=tokens[place].tags.get("part", "")), place + 1
    after += (
        tokens[after].text == "."
        and tokens[place].has("weekday_short")
        and (tokens.typed or not tokens[after + 1].capital or tokens[after + 1].has(*_MONTH))
    )
    trail = tokens[after]
    if lead.has("following") or trail.has("following_after"):
        return replace(day, which="after"), after + trail.has("following_after")
    if lead.has("previous"):
        return replace(day, which="before"), after
    if trail.has("after_next") or lead.has("next_but_one"):
        return replace(day, which="next", plus=7), after + trail.has("after_next")
    if trail.has("after", "before"):
        which = replace(day, which="after") if trail.has("after") else replace(day, which="before")
        anchor = tokens.skip(after + 1, "the", "date_article")
        if (
            found := _date_at(tokens, anchor)
            or _named(tokens, anchor)
            or _day_alone(tokens, anchor, None)
        ):
            return replace(found[0], weekday=weekday, which=which.which), found[1]
        if tokens[after + 1].text == "that":
            return which, after + 2
        if anchor == after + 1 and stands_alone(tokens, anchor) and tokens[at - 1].has("the"):
            return which, anchor
    if lead.has("next") or trail.has("next_after"):
        return replace(day, which="next"), after + trail.has("next_after")
    if lead.has("last") or trail.has("last_after"):
        return replace(day, which="last"), after + trail.has("last_after")
    if trail.text == "week" and stands_alone(tokens, after + 1):
        return replace(day, which="this", plus=7), after + 1
    return (replace(day, which="this") if lead.has("this") else day), after


def _nth_weekday(tokens: Tokens, at: int) -> FoundDay | None:
    """ "The first Monday of April"."""
    nth, place = ordinal(tokens, at) or (-1 if tokens[at].has("last") else 0, at + 1)
    weekday = _value(tokens, place, _WEEKDAY)
    if not nth or nth > 5 or weekday is None or not tokens[place + 1].has("of", "in"):
        return None
    place = tokens.skip(place + 2, "the")
    if month := _value(tokens, place, _MONTH):
        year, after = _year_after(tokens, place + 1)
        return Day(weekday=weekday, nth=nth, month=month, year=year), after
    if relative := _relative(tokens, place, "month"):
        return Day(weekday=weekday, nth=nth, months=relative[0]), relative[1]
    place += tokens[place].has("every")
    if tokens[place].tags.get("unit") == "month":
        return Day(weekday=weekday, nth=nth), place + 1
    return None


def _relative(tokens: Tokens, at: int, unit: str) -> tuple[int, int] | None:
    """ "Next week", "la semaine prochaine": how many from this one, and the index after."""
    first, second = tokens[at], tokens[at + 1]
    if second.tags.get("unit") == unit or second.has(unit):
        steps = {"next": 1, "next_but_one": 2, "this": 0, "last": -1}
        return next(((step, at + 2) for tag, step in steps.items() if first.has(tag)), None)
    if first.tags.get("unit") == unit or first.has(unit):
        steps = {"next_after": 1, "after_next": 2, "last_after": -1}
        return next(((step, at + 2) for tag, step in steps.items() if second.has(tag)), None)
    return None


def _period(tokens: Tokens, at: int) -> FoundDay | None:
    """ "Next week", "in April". It narrows down a day named beside it."""
    for unit in ("week", "weekend"):
        if relative := _relative(tokens, at, unit):
            return Day(weeks=relative[0], weekend=unit == "weekend"), relative[1]
    if relative := _relative(tokens, at, "month"):
        return Day(months=relative[0]), relative[1]
    if tokens[at].has("month") and tokens[at - 1].has("in", "to") and stands_alone(tokens, at + 1):
        return Day(month=int(tokens[at].tags["month"])), at + 1
    return None


def _named(tokens: Tokens, at: int) -> FoundDay | None:
    token = tokens[at]
    if "ahead" in token.tags:
        ahead, _, part = token.tags["ahead"].partition(" ")
        # "Morgen" and "mañana" are also the morning.
        if token.has("part") and tokens[at - 1].has("the", "on", "weekday", "ahead", "this"):
            return None
        return Day(ahead=int(ahead), part=part), at + 1
    if token.has("this") and "part" in tokens[at + 1].tags:
        return Day(ahead=0, part=tokens[at + 1].tags["part"]), at + 2
    if "holiday" not in token.tags:
        return None
    # "The Christmas party" is not on Christmas Day.
    led = tokens[at - 1].has("on", "to", "after", "before", "until") or " " in token.text
    if not (tokens.typed or (led and (stands_alone(tokens, at + 1) or tokens[at + 1].digits))):
        return None
    year, after = _year_after(tokens, at + 1)
    kind, *numbers = token.tags["holiday"].split()
    if kind == "easter":
        return Day(easter=True, plus=int(numbers[0]), year=year), after
    if kind == "nth":
        month, nth, weekday = map(int, numbers)
        return Day(month=month, nth=nth, weekday=weekday, year=year), after
    return Day(month=int(kind), day=int(numbers[0]), year=year), after
