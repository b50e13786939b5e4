"""The days that a question is about. Where words can mean two days, both are given."""

from contextlib import suppress
from datetime import date, datetime, timedelta

from memcal_tui.language.times import resolve
from memcal_tui.language.times.mention_values import Amount, Day
from memcal_tui.language.times.mentions import scan
from memcal_tui.language.times.time_phrases import phrases_in
from memcal_tui.language.times.tokens import tokenise

Days = tuple[date, date]
"""The first day, and the day after the last."""
_DAY = timedelta(days=1)
_WEEK = timedelta(days=7)
_LONGEST_RANGE = timedelta(days=31)


def asked_days(text: str, said: datetime) -> list[Days]:
    tokens = tokenise(text)
    mentions = scan(tokens)
    found: list[Days] = []
    for phrase in phrases_in(tokens, mentions):
        # Such a date as 31 February, or one past the year 9999, names nothing.
        with suppress(ValueError, OverflowError):
            spans = _spans(phrase.day, said) if phrase.day else []
            if spans and phrase.until and phrase.until.day:
                ends = _spans(phrase.until.day, said)
                ends += [(first + _WEEK, after + _WEEK) for first, after in ends[:1]]
                begin = spans[0][0]
                later = (after for _, after in ends if begin < after <= begin + _LONGEST_RANGE)
                spans = [(begin, next(later, spans[0][1]))]
            found += spans
    for mention in mentions:
        if isinstance(amount := mention.value, Amount) and amount.use == "from_now":
            with suppress(ValueError, OverflowError):
                day = resolve.add_months(said.date(), amount.months) + timedelta(amount.days)
                found.append((day, day + _DAY))
    if not found and any(token.has("weekend") for token in tokens):
        found = _spans(Day(weeks=0, weekend=True), said)
    return list(dict.fromkeys(span for span in found if 1900 <= span[0].year <= 2200))


def _spans(day: Day, said: datetime) -> list[Days]:
    today = said.date()
    if not day.is_period:
        return [(one, one + _DAY) for one in resolve.dates_of(day, said)[:2]]
    if day.month or day.months is not None:
        first = resolve.add_months(today.replace(day=1), day.months or 0)
        if day.month:
            first = date(day.year or today.year + (day.month < today.month), day.month, 1)
        return [(first, resolve.add_months(first, 1))]
    monday = resolve.monday_of(today) + (day.weeks or 0) * _WEEK
    first, after = monday + timedelta(5 * day.weekend), monday + _WEEK
    if not day.weeks:
        first = max(first, today)
        # At the weekend, "this week" may be the one about to begin.
        after += _WEEK if today.weekday() > 4 and not day.weekend else timedelta()
    return [(first, after)]


def past_day(text: str, said: datetime) -> date | None:
    """The day that it names, where that cannot be to come: "Monday" is the last one."""
    today = said.date()
    for mention in scan(tokenise(text)):
        if isinstance(day := mention.value, Day):
            if day.weekday is not None and not day.is_dated and day.which in ("", "this"):
                return today - timedelta((today.weekday() - day.weekday) % 7)
            if day.weeks == 0 and day.is_period and not day.weekend:
                return resolve.monday_of(today)
            with suppress(ValueError, OverflowError, IndexError):
                first = _spans(day, said)[0][0]
                if first > today and not day.year and (day.month or day.day):
                    first = resolve.add_months(first, -12 if day.month else -1)
                return first if first <= today else None
    return None
