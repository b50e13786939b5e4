"""Reads what the owner types for a time: `sun 8pm`, `12 mar 9-10:30`, `fri to sun all day`."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.errors import Refusal
from memcal_tui.language.times.candidates import Candidate, from_moment, shifted, start_hours
from memcal_tui.language.times.ends import after_amount, until_ends
from memcal_tui.language.times.mention_values import Amount, Day, TimeOfDay
from memcal_tui.language.times.mentions import Mention, scan
from memcal_tui.language.times.resolve import add_months, dates_of
from memcal_tui.language.times.time_phrases import GLUE, Phrase, as_range, phrases_in
from memcal_tui.language.times.tokens import Token, Tokens, tokenise
from memcal_tui.language.times.vocabulary import GRAMMARS
from memcal_tui.plans import wording
from memcal_tui.plans.model import to_local
from memcal_tui.text import one_line

_FILLER = (*GLUE, "from", "to", "until", "for", "between", "and", "by", "ago_before", "filler")
_EXAMPLES = "Try 'sun 8pm' or '12 mar 9-10:30'."


def read_when(typed: str, said: date, current: str | None, zone: ZoneInfo) -> dict[str, str]:
    """A `start`, and an `end` if one is given. What is left out stays as in `current`."""
    tokens, mentions = _understood(one_line(typed))
    amounts = [mention.value for mention in mentions if isinstance(mention.value, Amount)]
    phrases = phrases_in(tokens, mentions)
    all_day = any(one.part == "all" or (one.until and one.until.part == "all") for one in phrases)
    plan = from_moment(current, zone) if current else Candidate()
    if not (phrases or amounts) or (all_day and not plan.day and not phrases[0].day):
        raise Refusal(f"Give a day or a time. {_EXAMPLES}")
    first, last = _start_and_end(tokens, phrases)
    if all_day and (first.clock or (last and last.clock)):
        raise Refusal("Give either a time or 'all day'.")
    noon = datetime.combine(said, time(12), zone)
    candidate = replace(
        plan, day=_one_date(first.day, noon, plan.day, last) if first.day else plan.day or said
    )
    if first.clock:
        hour = start_hours(replace(first, until=last), first.clock, plan.time)[0]
        candidate = replace(candidate, hour=hour, clock=first.clock)
    elif all_day or (last and last.day and not last.clock):
        candidate = replace(candidate, hour=None)
    elif first.part and (candidate.hour is None or replace(candidate, part=first.part).is_open):
        raise Refusal(f"Say what time in the {first.part}. {_EXAMPLES}")
    if candidate.hour is None and last and last.clock:
        raise Refusal("Give the time at which it starts, too.")
    start = _with_shifts(
        candidate, replace(plan, day=plan.day or said), first, amounts, noon
    ).moment(zone)
    assert start
    end = _end(start, last, amounts, noon, zone)
    return {"start": start, "end": end} if end else {"start": start}


def _understood(text: str) -> tuple[Tokens, list[Mention]]:
    """In the first language that accounts for every word."""
    guessed = tokenise(text, typed=True).language
    unknown: list[Token] = []
    for language in dict.fromkeys([guessed, *GRAMMARS]):
        tokens = tokenise(text, language, typed=True)
        mentions = scan(tokens)
        read = {place for mention in mentions for place in range(mention.first, mention.after)}
        left = [
            token
            for place, token in enumerate(tokens)
            if place not in read and token.text[:1].isalnum() and not token.has(*_FILLER)
        ]
        if not left:
            return tokens, mentions
        unknown = unknown or left
    raise Refusal(f"'{one_line(unknown[0].text, 20)}' is not a day or a time. {_EXAMPLES}")


def _start_and_end(tokens: Tokens, phrases: list[Phrase]) -> tuple[Phrase, Phrase | None]:
    if not phrases:
        return Phrase(0, 0), None
    first = as_range(phrases[0])
    last = first.until
    for other in phrases[1:]:
        if (other.day and first.day) or (other.clock and first.clock) or (other.until and last):
            kind, link = ("times", "-") if other.clock and first.clock else ("days", "to")
            raise Refusal(f"That is two {kind}. Put '{link}' between a start and an end.")
        first = Phrase(
            first.first,
            other.after,
            first.day or other.day,
            first.clock or other.clock,
            first.part or other.part,
        )
        last = last or other.until
    if last and last.until:
        raise Refusal("That is two ends. Give one.")
    for clock in (first.clock, last.clock if last else None):
        if clock and not _exists(clock):
            raise Refusal(f"There is no such time of day. {_EXAMPLES}")
    if last is None and tokens[tokens.before(first.first, *GLUE)].has("until", "dash"):
        return Phrase(0, 0), first
    return first, last


def _exists(clock: TimeOfDay) -> bool:
    return clock.minute < 60 and clock.hour * 60 + clock.minute <= 24 * 60


def _one_date(day: Day, said: datetime, near: date | None, last: Phrase | None) -> date:
    # The owner types from today. Only "the Monday after" and "next week" count from the plan.
    near = near if day.which in ("after", "before") or day.is_period else None
    found = dates_of(day, said, near)
    if not found:
        raise Refusal(_no_date(day, said))
    if day.either_order and len(found) > 1:
        raise Refusal(f"That could be {' or '.join(map(_spelled, sorted(found)))}. Name the month.")
    if day.month and not day.year and found[0] < said.date():
        ends = dates_of(last.day, said) if last and last.day and last.day.month else []
        if not (ends and ends[0] >= said.date()):
            past, coming = found[0], add_months(found[0], 12)
            raise Refusal(
                f"{_spelled(past)} has passed. Add the year: {past.year} for that day, "
                f"or {coming.year} for the next."
            )
    return found[0]


def _no_date(day: Day, said: datetime) -> str:
    if not day.is_dated:
        return f"Say which day of that month. {_EXAMPLES}"
    dates = dates_of(replace(day, weekday=None), said) if not day.nth else []
    return (
        f"That date is {_spelled(dates[0])}. Check the weekday."
        if dates
        else "There is no such date."
    )


def _spelled(day: date) -> str:
    return wording.day(datetime.combine(day, time()), day.year)


def _with_shifts(
    candidate: Candidate, plan: Candidate, phrase: Phrase, amounts: list[Amount], said: datetime
) -> Candidate:
    for amount in amounts:
        if amount.use == "from_now" and amount.minutes:
            raise Refusal(f"Give the time of day. {_EXAMPLES}")
        if amount.use == "from_now":
            candidate, amount = replace(candidate, day=said.date()), replace(amount, use="shift")
        if amount.use in ("shift", "past_hour"):
            weekday = phrase if phrase.day and not phrase.day.is_dated and amount.days else None
            if not (moved := shifted([candidate], [plan], [amount], weekday, said, 0)):
                raise Refusal("It has no time of day to move. Give one.")
            candidate = moved[0]
    return candidate


def _end(
    start: str, last: Phrase | None, amounts: list[Amount], said: datetime, zone: ZoneInfo
) -> str | None:
    if last and (last.day or last.clock):
        begins = to_local(start, zone)
        if last.day and last.day.is_dated and not dates_of(last.day, begins):
            raise Refusal(_no_date(last.day, begins))
        ends = until_ends(last, said, start, zone)
        if not ends or to_local(ends[0], zone) <= begins:
            raise Refusal("The end is before the start.")
        return ends[0]
    for amount in amounts:
        if amount.use == "extension":
            raise Refusal("Give the time at which it ends, as in 'until 10pm'.")
        if amount.use == "length":
            if not (ends := after_amount(start, amount, zone)):
                raise Refusal("Give the time at which it starts, too.")
            return ends[0]
    return None
