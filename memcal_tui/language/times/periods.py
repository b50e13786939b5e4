"""The days and periods that a text names: "Friday", "this weekend", "in April"."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from memcal_tui.language.times.mentions import scan
from memcal_tui.language.times.phrases import phrases_in
from memcal_tui.language.times.resolve import add_months, dates_of, monday_of
from memcal_tui.language.times.statement import MOST_PHRASES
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
        for first in dict.fromkeys(
            [*dates_of(day, said, None if day.is_week else near), *dates_of(day, said)]
        ):
            if day.is_week:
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
    token, before = tokens[at], tokens[at - 1]
    is_next = before.has("next") or tokens[at + 1].has("next_after")
    step = 1 if is_next else -1 if before.has("last") or tokens[at + 1].has("last_after") else 0
    if token.has("weekend"):
        mondays = [monday_of(day) for day in (today, near) if day]
        yield from ((monday + 5 * _DAY, monday + 6 * _DAY) for monday in mondays)
    elif token.tags.get("unit") == "month" and (step or before.has("this")):
        yield _month(add_months(today, step))
    elif token.has("month") and (
        not token.has("no_month") or before.has("in", "for", "of", "this", "next")
    ):
        yield _month(add_months(today, (int(token.tags["month"]) - today.month) % 12))
    elif "of_day" in token.tags:
        day = today + int(token.tags["of_day"]) * _DAY
        yield day, day


def _month(day: date) -> Stretch:
    first = day.replace(day=1)
    return first, add_months(first, 1) - _DAY
