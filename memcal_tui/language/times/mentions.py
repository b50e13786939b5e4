"""Finds days, times of day and amounts of time in text. It never works out a date."""

from msgspec import Struct

from memcal_tui.language.times.clocks import clock_at
from memcal_tui.language.times.days import day_at
from memcal_tui.language.times.mention_values import (
    Amount,
    Day,
    DayPart,
    Found,
    Same,
    TimeOfDay,
    Value,
)
from memcal_tui.language.times.offsets import amount_at
from memcal_tui.language.times.tokens import EDGE, Token, Tokens, tokenise

__all__ = [
    "Amount",
    "Day",
    "DayPart",
    "Mention",
    "Same",
    "TimeOfDay",
    "find_mentions",
    "speaks_of_time",
]

_OPENERS = frozenset(
    "weekday weekdays weekday_short month month_short ahead holiday this next last following "
    "previous unit shift number ordinal fraction half_hour named_hour count minutes one part "
    "all_day same weekend next_but_one".split()
)
_MEASURES = ("fraction", "half_hour", "named_hour", "one", "the")
"""Besides a number, what a time of day can begin with."""
_MOST_TRIES = 1500
"""Numbers and words of time looked at in one text. Only a table of figures has more."""


class Mention(Struct, frozen=True):
    begin: int
    end: int
    """Offsets in the folded text."""
    value: Value
    first: int
    after: int
    """Its first token, and the one after its last."""


def find_mentions(text: str) -> list[Mention]:
    """In order, whatever their role: "not Sunday" mentions Sunday."""
    return scan(tokenise(text))


def speaks_of_time(text: str) -> bool:
    """Whether it names a time, or only speaks of one: "later", "in March"."""
    tokens = tokenise(text)
    tagged = [token for token in tokens if token.tags]
    if any(token.has("vague", "month") and not token.has("no_month") for token in tagged):
        return True
    return bool(scan(tokens))


def scan(tokens: Tokens) -> list[Mention]:
    mentions: list[Mention] = []
    openers = [
        at
        for at, token in enumerate(tokens)
        if (token.tags and not _OPENERS.isdisjoint(token.tags)) or token.text[:1].isdigit()
    ]
    after = tries = 0
    for at in openers:
        if at < after:
            continue
        if (tries := tries + 1) > _MOST_TRIES:
            break
        if found := _value_at(tokens, at, mentions[-1] if mentions else None):
            value, after = found
            mentions.append(Mention(tokens[at].begin, tokens[after - 1].end, value, at, after))
    return mentions


def _value_at(tokens: Tokens, at: int, previous: Mention | None) -> Found | None:
    token = tokens[at]
    if "one" in token.tags and "number" not in token.tags and not tokens[at + 1].tags:
        return None
    neighbour, link = _neighbour(tokens, at, previous)
    day = neighbour if isinstance(neighbour, Day) else None
    listed = not link.text.isalpha() or link.has("to", "until", "or", "and")
    if found := day_at(tokens, at, day if listed else None):
        return found
    if not (token.is_number or token.has(*_MEASURES)):
        return amount_at(tokens, at) or _word(tokens, at, neighbour is not None)
    after_day = bool(day) and (listed or link.has("from"))
    clock = clock_at(tokens, at, after_day, isinstance(neighbour, TimeOfDay))
    return _clock_or_amount(tokens, at, clock) or _word(tokens, at, neighbour is not None)


def _neighbour(tokens: Tokens, at: int, previous: Mention | None) -> tuple[Value | None, Token]:
    """The mention before, if at most one known word or mark lies between, and that token."""
    if previous is None or at - previous.after > 2:
        return None, EDGE
    gap = [token for token in tokens[previous.after : at] if not token.has("the", "date_article")]
    link = gap[0] if gap else EDGE
    apart = len(gap) > 1 or link.text in (".", "!", "\n") or (link.text.isalpha() and not link.tags)
    return None if apart else previous.value, link


def _clock_or_amount(tokens: Tokens, at: int, clock: Found | None) -> Found | None:
    """The longer of the two. "2h30" is a clock unless something makes it an amount."""
    amount = amount_at(tokens, at)
    if not (clock and amount):
        return clock or amount
    only_length = isinstance(amount[0], Amount) and amount[0].use == "length"
    if clock[1] == amount[1] and only_length and not tokens[at - 1].has("for"):
        return clock
    return clock if clock[1] > amount[1] else amount


def _word(tokens: Tokens, at: int, beside_mention: bool) -> Found | None:
    token = tokens[at]
    if "all_day" in token.tags:
        return DayPart("all"), at + 1
    if "same" in token.tags:
        return Same(token.tags["same"]), at + 1
    if "part" not in token.tags:
        return None
    # Not "movie night", nor "Morning, all".
    led = tokens[at - 1].has("the", "in", "at", "on", "to", "of") or " " in token.text
    plain = tokens.typed or token.has("adverb") or not token.text.isascii()
    return (DayPart(token.tags["part"]), at + 1) if beside_mention or led or plain else None
