"""Finds days, times of day and amounts of time in text. It never works out a date."""

from msgspec import Struct

from memcal_tui.language.times.amounts import amount_at
from memcal_tui.language.times.clocks import clock_at
from memcal_tui.language.times.days import day_at
from memcal_tui.language.times.tokens import Tokens, tokenise
from memcal_tui.language.times.values import Amount, Clock, Day, Found, Part, Same, Value

__all__ = ["Amount", "Clock", "Day", "Mention", "Part", "Same", "find_mentions", "speaks_of_time"]

_OPENERS = frozenset(
    "weekday weekdays weekday_short month month_short ahead holiday this next last following "
    "previous unit shift number ordinal fraction half_hour named_hour count minutes one part "
    "all_day same".split()
)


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
    if any(token.has("vague", "month") and not token.has("no_month") for token in tokens):
        return True
    return bool(scan(tokens))


def scan(tokens: Tokens) -> list[Mention]:
    mentions: list[Mention] = []
    at = 0
    while at < tokens.length:
        token = tokens[at]
        opens = token.text[0].isdigit() or not _OPENERS.isdisjoint(token.tags)
        if opens and (found := _value_at(tokens, at, mentions[-1] if mentions else None)):
            value, after = found
            mentions.append(Mention(token.begin, tokens[after - 1].end, value, at, after))
            at = after
        else:
            at += 1
    return mentions


def _value_at(tokens: Tokens, at: int, previous: Mention | None) -> Found | None:
    token = tokens[at]
    if token.has("one") and not token.has("number") and not tokens[at + 1].tags:
        return None
    gap = tokens[previous.after : min(at, previous.after + 3)] if previous else []
    between = [near for near in gap if not near.has("the", "date_article")]
    adjoins = (
        len(gap) < 3
        and len(between) < 2
        and not any(
            near.text in (".", "!", "\n") or (near.text.isalpha() and not near.tags)
            for near in between
        )
    )
    value = previous.value if previous and adjoins else None
    day = value if isinstance(value, Day) else None
    linked = not any(
        near.text.isalpha() and not near.has("to", "until", "or", "and") for near in between
    )
    if found_day := day_at(tokens, at, day if linked else None):
        return found_day
    after_day = bool(day) and (linked or between[0].has("from"))
    clock = clock_at(tokens, at, after_day, isinstance(value, Clock))
    amount = amount_at(tokens, at)
    if clock and amount and isinstance(amount[0], Amount) and amount[0].use == "length":
        if clock[1] >= amount[1] and not tokens[at - 1].has("for"):
            return clock
    if amount and not (clock and clock[1] > amount[1]):
        return amount
    if clock:
        return clock
    if "all_day" in token.tags:
        return Part("all"), at + 1
    if "same" in token.tags:
        return Same(token.tags["same"]), at + 1
    if "part" in token.tags:
        # Not "movie night", nor "Morning, all".
        led = tokens[at - 1].has("the", "in", "at", "on", "to", "of") or " " in token.text
        if value or led or tokens.typed or token.has("adverb") or not token.text.isascii():
            return Part(token.tags["part"]), at + 1
    return None
