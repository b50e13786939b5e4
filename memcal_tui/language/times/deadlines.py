"""Reads by when something is to be done: "by Friday", "this week", "within 10 days"."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from functools import cache
from zoneinfo import ZoneInfo

from memcal_tui.language import lexicon
from memcal_tui.language.negation import has_negation, is_denied
from memcal_tui.language.times.candidates import Candidate, agrees, from_moment, revised
from memcal_tui.language.times.mention_values import Amount, Day
from memcal_tui.language.times.mentions import scan
from memcal_tui.language.times.periods import stretches
from memcal_tui.language.times.reading import Held, Said, read_starts
from memcal_tui.language.times.resolve import add_months, monday_of
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import TimeStatement, read_statement
from memcal_tui.language.times.time_phrases import Phrase
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.words import sentences
from memcal_tui.plans.model import is_all_day, to_local, to_moment
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded

_DAY = timedelta(days=1)
_LEAD_TOKENS = 6
_MOST_SENTENCES = 200
_CLOSE_OF_BUSINESS = (time(17), time(18))


class About(IntEnum):
    """How surely a sentence speaks of the matter."""

    NAMES_IT = 0
    QUOTED = 1
    OTHER = 2


def read_deadlines(
    said: Sequence[Said], held: str | None, zone: ZoneInfo, about: Callable[[int, str], About]
) -> dict[str, int]:
    """Each due time that the words support, likeliest first, with the index of its message.

    `about` is given a message's index and one of its sentences. A deadline replaces the earlier
    messages' times. A time with no word of deadline ("I'll do it tonight") only joins them.
    """
    standing: dict[str, int] = {}
    for index, message in enumerate(said):
        local = datetime.fromtimestamp(message.at, zone)
        base = next(iter(standing), held)
        deadlines: dict[About, list[str]] = {}
        mentioned: dict[About, list[str]] = {}
        for sentence in list(sentences(message.text))[:_MOST_SENTENCES]:
            statement, rank = read_statement(sentence, None), about(index, sentence)
            for marked, moment in _in_sentence(sentence, statement, local, base, zone):
                (deadlines if marked else mentioned).setdefault(rank, []).append(moment)
            if rank is not About.OTHER:
                standing = _without_denied(standing, statement, local, zone)
        surest = min(deadlines, default=About.OTHER)
        nearer = min((rank for rank in mentioned if rank < surest), default=None)
        found = deadlines.get(surest, []) + (mentioned[nearer] if nearer is not None else [])
        standing = ({} if deadlines else standing) | dict.fromkeys(found, index)
    return standing


def _in_sentence(
    sentence: str, statement: TimeStatement, said: datetime, held: str | None, zone: ZoneInfo
) -> Iterator[tuple[bool, str]]:
    """Each moment, and whether the words set it as a deadline."""
    plain = folded(sentence)
    base = from_moment(held, zone) if held else Candidate()
    # "If you don't pay by Friday" denies no deadline.
    threatens = lexicon.pattern("status.conditions").search(plain)
    # Chat's "ill send it this week" reads as being ill.
    promises = _says(plain, "promises") and not has_negation(plain)
    gives_a_day = False
    for member in statement.cast:
        lead = _lead(statement, member.phrase)
        marked = bool(lexicon.pattern("loose_ends.deadline").search(lead))
        denied = member.role is Role.DENIED and not (marked and (threatens or _at_latest(lead)))
        gives_a_day |= bool(member.phrase.day and not member.phrase.day.is_period)
        if (denied and not promises) or member.role is Role.LEFT:
            continue
        phrase = member.phrase.until or member.phrase
        if phrase.day and phrase.day.is_period:
            continue
        for candidate in revised(base, phrase, said, 0, statement.hint):
            for moment in _forms(candidate, lead, plain, zone):
                yield marked or member.role is Role.TARGET, moment
    if gives_a_day:
        return
    longer = _extension().search(plain)
    if held and ((longer and not has_negation(plain)) or _shifts(statement)):
        shift = f"{longer[1] or 'one'} {longer[2]} later" if longer else sentence
        moved = read_starts([Said(shift, said.timestamp())], Held(held), zone)
        yield from ((True, reading.moment) for reading in moved)
    else:
        marked = bool(lexicon.pattern("loose_ends.deadline").search(plain))
        yield from ((marked, moment) for moment in _loose(plain, statement, said, zone))


def _shifts(statement: TimeStatement) -> bool:
    return any(amount.use == "shift" for amount in statement.amounts)


@cache
def _extension() -> re.Pattern[str]:
    """As in "three more days" and "another week"."""
    more, units = map(lexicon.alternatives, ("loose_ends.more", "loose_ends.units"))
    return fixed_pattern(rf"\b(?:(\w+) {more}|another) ({units})")


def _lead(statement: TimeStatement, phrase: Phrase) -> str:
    before = statement.tokens[max(phrase.first - _LEAD_TOKENS, 0) : phrase.first]
    return re.split(r"[,;]", folded(" ".join(token.text for token in before)))[-1]


def _at_latest(lead: str) -> bool:
    return bool(lexicon.pattern("loose_ends.at_latest").search(lead))


def _forms(candidate: Candidate, lead: str, sentence: str, zone: ZoneInfo) -> Iterator[str]:
    """The moment, then the other ways in which a writer may fairly put it."""
    if candidate.day is None or (candidate.day_from, candidate.clock_from) == (None, None):
        return
    day = candidate.day
    if moment := candidate.moment(zone):
        yield moment
    if candidate.clock and candidate.clock.hour == 24:
        yield to_moment(day)
    elif candidate.day_from is not None:
        yield to_moment(to_local(moment, zone).date() if moment else day)
    if candidate.clock is None:
        if lexicon.pattern("loose_ends.before").search(lead):
            yield to_moment(day - _DAY)
        if lexicon.pattern("loose_ends.end_of_day").search(sentence):
            yield from (to_moment(datetime.combine(day, at, zone)) for at in _CLOSE_OF_BUSINESS)


def _loose(plain: str, statement: TimeStatement, said: datetime, zone: ZoneInfo) -> Iterator[str]:
    """From words that name no day: a period's last days, or a span counted from now."""
    today = said.date()
    for mention in scan(statement.tokens):
        if isinstance(amount := mention.value, Amount) and amount.use == "from_now":
            yield from _after(amount, said)
    if statement.having(Role.DENIED) and (has_negation(plain) or not _says(plain, "promises")):
        return
    periods = [span for span in stretches(plain, said, None) if span[0] < span[1]]
    if within := _within().search(plain):
        span = read_statement(f"in {plain[within.end() :]}", None)
        for mention in scan(span.tokens)[:1]:
            if isinstance(value := mention.value, Amount) and mention.first <= 1:
                yield from _after(value, said)
            elif isinstance(value, Day) and value.ahead and mention.first <= 1:
                yield to_moment(today + value.ahead * _DAY)
    if not periods and _says(plain, "end_of_week"):
        periods = [(today, monday_of(today) + 6 * _DAY)]
    if not periods and _says(plain, "end_of_month"):
        periods = [(today, add_months(today.replace(day=1), 1) - _DAY)]
    for first, last in periods:
        yield from (to_moment(day) for day in _last_days(first, last, plain) if day >= today)
    if not (periods or statement.cast) and _says(plain, "end_of_day"):
        yield to_moment(today)
        yield from (to_moment(datetime.combine(today, at, zone)) for at in _CLOSE_OF_BUSINESS)


def _after(amount: Amount, said: datetime) -> Iterator[str]:
    later = said + timedelta(days=amount.days, minutes=amount.minutes)
    if amount.minutes:
        yield to_moment(later.replace(second=0, microsecond=0))
    yield to_moment(add_months(later.date(), amount.months))


def _last_days(first: date, last: date, plain: str) -> list[date]:
    if _says(plain, "early"):
        return [first + 2 * _DAY, first + _DAY, first]
    if last.weekday() == 6 and (last - first).days < 7:
        return [day for day in (last - 2 * _DAY, last, last - _DAY) if day >= first]
    return [last]


def _says(plain: str, name: str) -> bool:
    found = lexicon.pattern(f"loose_ends.{name}").search(plain)
    return found is not None and not is_denied(plain, *found.span())


@cache
def _within() -> re.Pattern[str]:
    return fixed_pattern(rf"{lexicon.alternatives('loose_ends.within')} ")


def _without_denied(
    standing: dict[str, int], statement: TimeStatement, said: datetime, zone: ZoneInfo
) -> dict[str, int]:
    ruled_out = statement.having(Role.DENIED, Role.LEFT)
    return {
        moment: index
        for moment, index in standing.items()
        if not any(agrees(phrase, from_moment(moment, zone), said, zone) for phrase in ruled_out)
    }


def as_due(moment: str, zone: ZoneInfo) -> str:
    """The last minute of a day is that day."""
    local = to_local(moment, zone)
    is_last_minute = not is_all_day(moment) and (local.hour, local.minute) == (23, 59)
    return to_moment(local.date()) if is_last_minute else moment


def read_typed_deadline(typed: str, now: float, counted_from: str | None, zone: ZoneInfo) -> str:
    """As the form reads a start, and also a period or a span: `this week`, `in 2 hours`."""
    said = datetime.fromtimestamp(now, zone)
    statement = read_statement(typed, None)
    is_shift = _shifts(statement)
    names_a_point = any(
        phrase.clock or (phrase.day and not phrase.day.is_period)
        for phrase in statement.having(*Role)
    )
    if not (names_a_point or is_shift):
        for moment in _loose(folded(typed), statement, said, zone):
            return moment
    plain = re.sub(rf"\A\s*{lexicon.alternatives('loose_ends.deadline')}", "", folded(typed))
    plain = lexicon.pattern("loose_ends.end_of_day").sub("", plain)
    return read_when(plain, said.date(), counted_from if is_shift else None, zone)["start"]
