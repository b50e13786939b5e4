"""The days and periods that a text names: "Friday", "this weekend", "in April"."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from memcal_tui.language.times.mentions import scan
from memcal_tui.language.times.resolve import add_months, dates_of, monday_of
from memcal_tui.language.times.statement import MOST_PHRASES
from memcal_tui.language.times.time_phrases import phrases_in
from memcal_tui.language.times.tokens import Tokens, tokenise

Stretch = tuple[date, date]
"""The first day and the last."""

_DAY = timedelta(days=1)


def stretches(text: str, said: datetime, near: date | None) -> list[Stretch]:
    tokens = tokenise(text)
    mentions = scan(tokens)[: MOST_PHRASES * 3]
    found: list[Stretch] = []
    for phrase in phrases_in(tokens, mentions):
        last = phrase.until.day if phrase.until else None
        if not (day := phrase.day or last):
            continue
        if not day.is_dated and (day.month or day.months is not None):
            ahead = (day.month - said.month) % 12 if day.month else day.months or 0
            found.append(_month(add_months(said.date(), ahead)))
        for first in dict.fromkeys(
            [*dates_of(day, said, None if day.is_period else near), *dates_of(day, said)]
        ):
            if day.is_period:
                found.append(
                    (monday_of(first) + 5 * day.weekend * _DAY, monday_of(first) + 6 * _DAY)
                )
                continue
            ends = (
                dates_of(last, datetime.combine(first, said.timetz()))
                if last and phrase.day
                else []
            )
            found.append((first, max([first, *ends[:1]])))
    covered = {place for mention in mentions for place in range(mention.first, mention.after)}
    for at in range(tokens.length):
        if tokens[at].tags and at not in covered:
            found += _periods(tokens, at, said.date(), near)
    return list(dict.fromkeys(found))


def _periods(tokens: Tokens, at: int, today: date, near: date | None) -> Iterator[Stretch]:
    """Of a word that is too loose to be a mention: "the weekend", "the end of May"."""
    token, led = tokens[at], tokens[at - 1].has("in", "for", "of", "this", "next")
    if token.has("weekend"):
        for day in filter(None, (today, near)):
            yield monday_of(day) + 5 * _DAY, monday_of(day) + 6 * _DAY
    elif token.has("month") and (led or not token.has("no_month")):
        yield _month(add_months(today, (int(token.tags["month"]) - today.month) % 12))
    elif "of_day" in token.tags:
        day = today + int(token.tags["of_day"]) * _DAY
        yield day, day


def _month(day: date) -> Stretch:
    first = day.replace(day=1)
    return first, add_months(first, 1) - _DAY
