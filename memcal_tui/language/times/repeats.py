"""Checks a recurrence rule against what messages say of repeating."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct

from memcal_tui.language.times.mention_values import Day
from memcal_tui.language.times.mentions import scan
from memcal_tui.language.times.numbers import stands_alone
from memcal_tui.language.times.reading import Said
from memcal_tui.language.times.repeat_words import (
    EVERY_DAY,
    EVERY_WEEK,
    SOME_WEEKS,
    Pace,
    Pattern,
    read_pattern,
)
from memcal_tui.language.times.roles import is_negated
from memcal_tui.language.times.time_phrases import GLUE
from memcal_tui.language.times.tokens import tokenise
from memcal_tui.plans.model import to_local
from memcal_tui.text import own_words

_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_CHECKED = frozenset("FREQ INTERVAL BYDAY COUNT UNTIL WKST BYMONTHDAY BYMONTH BYSETPOS".split())


class _Rule(Struct, frozen=True):
    pace: Pace
    weekdays: frozenset[int]
    nths: frozenset[int]
    month_days: frozenset[int]
    count: int | None
    until: date | None

    @property
    def days(self) -> tuple[frozenset[int], ...]:
        return self.weekdays, self.nths, self.month_days

    @property
    def limit(self) -> tuple[int | None, date | None]:
        return self.count, self.until


def rule_carrier(
    rule: str | None, said: Sequence[Said], start: str, held_rule: str | None, zone: ZoneInfo
) -> int | None:
    """The newest message that gives a part of this RRULE, if they give all that is new in it.

    With no rule, the one that says that the plan stops repeating.
    """
    first = to_local(start, zone).date()
    held = _parse(held_rule, first, zone) if held_rule else None
    patterns = [
        read_pattern(one.text, datetime.fromtimestamp(one.at, zone), bool(held)) for one in said
    ]
    if rule is None:
        return max((place for place, pattern in enumerate(patterns) if pattern.stops), default=None)
    if (wanted := _parse(rule, first, zone)) is None:
        return None
    # Each part needs words, unless the plan has it already or it follows from the start.
    parts = (
        (_fits_pace, held and held.pace == wanted.pace),
        (_fits_days, (held and held.days == wanted.days) or _follows_from_start(wanted, first)),
        (_fits_limit, wanted.limit == (held.limit if held else (None, None))),
    )
    carriers = []
    for fits, is_given in parts:
        verdicts = {place: fits(wanted, held, pattern) for place, pattern in enumerate(patterns)}
        spoken = [place for place, verdict in verdicts.items() if verdict is not None]
        if not (verdicts[spoken[-1]] if spoken else is_given):
            return None
        carriers += spoken[-1:]
    return max(carriers, default=None)


def speaks_of_onward(text: str) -> bool:
    """Whether a change is said to hold from some date on: "from April 22 on", "from now on"."""
    tokens = tokenise(own_words(text))
    cues = [at for at in range(tokens.length) if tokens[at].has("henceforth")]
    for mention in scan(tokens):
        if isinstance(mention.value, Day):
            leads = tokens[max(tokens.before(mention.first, *GLUE), 0) : mention.first]
            trail = tokens[mention.after]
            closes = trail.has("onward") and stands_alone(tokens, mention.after + 1)
            if trail.has("on"):
                closes = closes and any(lead.has("from") for lead in leads)
            if closes or any(lead.has("as_of") for lead in leads):
                cues.append(mention.first)
    return any(not is_negated(tokens, at) for at in cues)


def _follows_from_start(wanted: _Rule, first: date) -> bool:
    is_last = (first + timedelta(days=7)).month != first.month
    nths = {(first.day + 6) // 7, *([-1] if is_last else [])}
    return (
        wanted.weekdays <= {first.weekday()}
        and wanted.nths <= nths
        and wanted.month_days <= {first.day}
    )


# Each check gives None where the message does not speak of its part.


def _fits_pace(wanted: _Rule, held: _Rule | None, pattern: Pattern) -> bool | None:
    if not pattern.paces:
        return False if pattern.stops and not (pattern.untils or pattern.counts) else None
    if pattern.paces == {SOME_WEEKS}:
        kept = held is not None and wanted.pace == held.pace != EVERY_DAY
        return kept or wanted.pace == EVERY_WEEK
    return wanted.pace in pattern.paces


def _fits_days(wanted: _Rule, held: _Rule | None, pattern: Pattern) -> bool | None:
    frequency = wanted.pace[0]
    if frequency == "WEEKLY" and (pattern.weekdays or pattern.dropped):
        kept = held.weekdays - pattern.dropped if held else frozenset()
        if pattern.adds or pattern.dropped:
            return wanted.weekdays == pattern.weekdays | kept or (
                not pattern.adds and wanted.weekdays == pattern.weekdays
            )
        return wanted.weekdays == pattern.weekdays
    if frequency == "DAILY" and pattern.dropped:
        return False
    if pattern.nths:
        return wanted.nths == pattern.nths and wanted.weekdays == pattern.weekdays
    if frequency == "MONTHLY" and pattern.month_days and not wanted.weekdays:
        return wanted.month_days <= pattern.month_days
    return None


def _fits_limit(wanted: _Rule, _held: _Rule | None, pattern: Pattern) -> bool | None:
    if not (pattern.counts or pattern.weeks or pattern.untils):
        return wanted.limit == (None, None) if pattern.endless else None
    if wanted.until:
        return any(_same_last_date(wanted, wanted.until, until) for until in pattern.untils)
    frequency, interval = wanted.pace
    each_week = {"WEEKLY": len(wanted.weekdays), "DAILY": 7}.get(frequency, 0)
    by_weeks = {-(-weeks // interval) * each_week for weeks in pattern.weeks}
    return wanted.count in pattern.counts | by_weeks


def _same_last_date(rule: _Rule, one: date, other: date) -> bool:
    """Whether the rule gives no date between the two, so that it ends alike with either."""
    first, last = sorted((one, other))
    if (last - first).days > 31:
        return False
    between = (first + timedelta(days + 1) for days in range((last - first).days))
    return not any(
        rule.pace[0] in ("DAILY", "YEARLY")
        or day.weekday() in rule.weekdays
        or day.day in rule.month_days
        for day in between
    )


def _parse(rule: str, first: date, zone: ZoneInfo) -> _Rule | None:
    """None for a rule that is malformed, or has parts that no words are read for."""
    try:
        parts = dict(
            part.split("=") for part in rule.upper().removeprefix("RRULE:").split(";") if part
        )
        days = [day for day in parts.get("BYDAY", "").split(",") if day]
        weekdays = frozenset(_CODES.index(day[-2:]) for day in days)
        nths = {int(day[:-2]) for day in days if day[:-2]} | _numbers(parts.get("BYSETPOS"))
        pace = parts["FREQ"], int(parts.get("INTERVAL", 1))
        month_days = _numbers(parts.get("BYMONTHDAY"))
        count = int(parts["COUNT"]) if "COUNT" in parts else None
        until = _until(parts["UNTIL"], zone) if "UNTIL" in parts else None
        if (
            not parts.keys() <= _CHECKED
            or pace[1] < 1
            or _numbers(parts.get("BYMONTH")) - {first.month}
        ):
            return None
    except (KeyError, ValueError, OverflowError):
        return None
    if pace == EVERY_DAY and weekdays:
        pace = EVERY_WEEK
    if pace[0] == "WEEKLY":
        weekdays = weekdays or frozenset({first.weekday()})
    elif pace[0] == "MONTHLY" and not weekdays:
        month_days = month_days or {first.day}
    return _Rule(pace, weekdays, frozenset(nths), frozenset(month_days), count, until)


def _numbers(listed: str | None) -> set[int]:
    return {int(number) for number in listed.split(",")} if listed else set()


def _until(value: str, zone: ZoneInfo) -> date:
    moment = datetime.fromisoformat(value)
    # 23:59:59 UTC is how people write "through that day", whatever their zone.
    plain = moment.tzinfo is None or (moment.hour, moment.minute) in ((23, 59), (0, 0))
    return (moment if plain else moment.astimezone(zone)).date()
