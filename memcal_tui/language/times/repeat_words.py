"""Reads how a message says that a plan repeats: "every other Tuesday until May"."""

from datetime import date, datetime

from msgspec import Struct

from memcal_tui.language.times.mention_values import Day
from memcal_tui.language.times.mentions import Mention, scan
from memcal_tui.language.times.numbers import cardinal, ordinal
from memcal_tui.language.times.periods import stretches
from memcal_tui.language.times.roles import clause_before, is_negated
from memcal_tui.language.times.time_phrases import GLUE
from memcal_tui.language.times.tokens import Tokens, tokenise
from memcal_tui.text import own_words

Pace = tuple[str, int]
"""A frequency and an interval."""

EVERY_DAY, EVERY_WEEK, EVERY_MONTH = ("DAILY", 1), ("WEEKLY", 1), ("MONTHLY", 1)
SOME_WEEKS = ("WEEKLY", 0)
"""What "Tuesdays" says: nothing against a plan that already meets every other week."""

_PACES: dict[str, Pace] = {
    "day": EVERY_DAY,
    "night": EVERY_DAY,
    "week": EVERY_WEEK,
    "fortnight": ("WEEKLY", 2),
    "month": EVERY_MONTH,
    "year": ("YEARLY", 1),
}
_WEEKDAY = ("weekday", "weekdays", "weekday_short")
_MOST_LIMITS = 10
_LIMIT_TOKENS = 9


class Pattern(Struct):
    paces: set[Pace] = set()
    weekdays: set[int] = set()
    dropped: set[int] = set()
    """Weekdays that it denies or leaves."""
    adds: bool = False
    """Its weekdays come on top of the plan's."""
    nths: set[int] = set()
    month_days: set[int] = set()
    counts: set[int] = set()
    weeks: set[int] = set()
    """For how many weeks."""
    untils: set[date] = set()
    stops: bool = False
    endless: bool = False


def read_pattern(text: str, said: datetime, repeats: bool) -> Pattern:
    """`repeats`: the plan does already, so a plain "Tuesday" can be its weekday."""
    tokens, pattern = tokenise(own_words(text)), Pattern()
    for at in range(tokens.length):
        token = tokens[at]
        pattern.endless |= token.has("endless")
        pattern.adds |= token.has("adds")
        pattern.stops |= token.has("one_off") and not is_negated(tokens, at)
        _read_pace(tokens, at, pattern)
        _read_count(tokens, at, pattern)
    if len(pattern.paces) > 1:
        pattern.paces.discard(SOME_WEEKS)
    days = [(one, one.value) for one in scan(tokens) if isinstance(one.value, Day)]
    pattern.month_days = {day.day for _, day in days if day.day and not day.month}
    _read_weekdays(tokens, days, pattern, repeats)
    limits = [at for at in range(tokens.length) if tokens[at].has("until", "last_one")]
    for at in limits[:_MOST_LIMITS]:
        words = tokens[at + 1 : at + _LIMIT_TOKENS]
        named = " ".join(token.text for token in words).split(" , ")[0]
        # "Monday through Friday" is no last date.
        if not tokens[at - 1].has(*_WEEKDAY) or not tokens[at + 1].has(*_WEEKDAY):
            pattern.untils.update(last for _, last in stretches(f"in {named}", said, None)[:1])
    pattern.stops &= not pattern.paces
    return pattern


def _read_pace(tokens: Tokens, at: int, pattern: Pattern) -> None:
    if (pace := _pace_at(tokens, at)) is None:
        return
    before = list(clause_before(tokens, at))
    if is_negated(tokens, at) or any(near.has("stop") for near in before[:4]):
        pattern.stops |= pace != SOME_WEEKS
    elif not _is_left(tokens, at, at + 1):
        pattern.paces.add(pace)
        unit, _, weekdays = tokens[at].tags.get("pace", "").partition(" ")
        pattern.weekdays.update(map(int, weekdays if unit == "weekdays" else ""))


def _is_left(tokens: Tokens, first: int, after: int) -> bool:
    lead = tokens[tokens.before(first, *GLUE, "every")]
    moves_on = any(token.has("to") for token in tokens[after : after + 3])
    return lead.has("left", "was") or (lead.has("from") and moves_on)


def _pace_at(tokens: Tokens, at: int) -> Pace | None:
    token = tokens[at]
    if "pace" in token.tags:
        unit, _, interval = token.tags["pace"].partition(" ")
        return EVERY_WEEK if unit == "weekdays" else (_PACES[unit][0], int(interval or 1))
    if token.has("weekdays"):
        return SOME_WEEKS
    if not token.has("every"):
        return None
    counted = ordinal(tokens, at + 1) or cardinal(tokens, at + 1)
    count, place = counted or (int(token.tags["every"] or 1), at + 1)
    if pace := _PACES.get(tokens[place].tags.get("unit", "")):
        return pace[0], pace[1] * count
    if not tokens[place].has(*_WEEKDAY):
        return ("DAILY", count) if tokens[place].has("part") else None
    if any(near.tags.get("unit") == "month" for near in tokens[place : place + 6]):
        return EVERY_MONTH
    return ("WEEKLY", count) if count > 1 else SOME_WEEKS


def _read_count(tokens: Tokens, at: int, pattern: Pattern) -> None:
    if not (number := cardinal(tokens, at)) or not 1 < number[0] < 500:
        return
    count, after = number
    lasts = tokens[after].has("dash", "more") or tokens[tokens.before(at, "the", "next")].has("for")
    after = tokens.skip(after, "dash", "more")
    unit = tokens[after].tags.get("unit")
    after += tokens[after].has("pace") and " " not in tokens[after].text
    if tokens[after].has("sessions") and not tokens[after + 1].has("one", "every"):
        pattern.counts.add(count)
    elif lasts and unit in _PACES:
        (pattern.weeks if unit == "week" else pattern.counts).add(count)


def _read_weekdays(
    tokens: Tokens, days: list[tuple[Mention, Day]], pattern: Pattern, repeats: bool
) -> None:
    previous, floor, out = None, 0, False
    for mention, day in days:
        if day.weekday is None or day.day or day.month or day.which not in ("", "last"):
            continue
        if nth := _nth(tokens, mention, day, pattern):
            pattern.nths.add(nth)
            pattern.paces = {pace for pace in pattern.paces if pace[0] == "MONTHLY"} or {
                EVERY_MONTH
            }
        lead = tokens[tokens.before(mention.first, *GLUE, "every")]
        adjoins = previous is not None and mention.first - floor <= 2
        if previous is not None and adjoins and not out and lead.has("dash", "to", "until"):
            span = (day.weekday - previous) % 7
            pattern.weekdays.update((previous + step) % 7 for step in range(span + 1))
        elif not adjoins or lead.has("to", "negation", "left", "except"):
            out = lead.has("except") or is_negated(tokens, mention.first, floor)
            out = out or (
                _is_left(tokens, mention.first, mention.after) and (repeats or not lead.has("from"))
            )
        if out:
            pattern.dropped.add(day.weekday)
        elif (pattern.paces or repeats) and not lead.has("as_of", "until"):
            pattern.weekdays.add(day.weekday)
        previous, floor = day.weekday, mention.after
    if EVERY_DAY in pattern.paces and (pattern.dropped or len(pattern.weekdays) > 1):
        pattern.paces, pattern.weekdays = {EVERY_WEEK}, pattern.weekdays or set(range(7))
    pattern.weekdays -= pattern.dropped


def _nth(tokens: Tokens, mention: Mention, day: Day, pattern: Pattern) -> int:
    """Also of "first Mondays" and "monthly, on the 2nd Tuesday"."""
    if day.nth:
        return day.nth if day.months is None else 0
    monthly = any(pace[0] == "MONTHLY" for pace in pattern.paces)
    monthly = monthly or tokens[mention.after - 1].has("weekdays")
    if day.which == "last":
        return -1 if monthly else 0
    for place in (mention.first - 1, mention.first - 2):
        if (found := ordinal(tokens, place)) and found[1] == mention.first and found[0] <= 5:
            return found[0] if monthly or (found[0] == 1 and pattern.paces) else 0
    return 0
