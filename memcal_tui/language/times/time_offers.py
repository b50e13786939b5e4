"""The starts in a message, worded so that the form can read them back."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.language.times.candidates import Candidate, from_moment, revised
from memcal_tui.language.times.mention_values import YEARS
from memcal_tui.language.times.reading import Held, Said, read_candidates
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import read_statement
from memcal_tui.plans import wording
from memcal_tui.plans.model import is_all_day, to_local, to_moment

_MOST_OFFERS = 8


def offered_times(
    text: str, said: date, current: str | None, zone: ZoneInfo, today: date | None = None
) -> list[str]:
    """What the evidence check would read, then looser readings for the owner to choose from.

    Left out: the present plan, and any day before `today`, which by default is `said`.
    """
    # The hour is unknown. At dawn no time of that day has passed, and "tomorrow" is plain.
    dawn = datetime.combine(said, time(4), zone)
    candidates = read_candidates(
        [Said(text, dawn.timestamp())], Held(current) if current else None, zone
    )
    today = today or said
    starts = [
        start
        for candidate in (*candidates, *_looser(text, dawn, current, zone, bool(candidates)))
        if candidate.day
        and (candidate.day_from, candidate.clock_from) != (None, None)
        and (start := candidate.moment(zone) or to_moment(candidate.day)) != current
        and today <= to_local(start, zone).date() < date(YEARS.stop, 1, 1)
    ]
    return list(dict.fromkeys(_worded(start, said, zone) for start in starts))[:_MOST_OFFERS]


def _looser(
    text: str, said: datetime, current: str | None, zone: ZoneInfo, strict: bool
) -> list[Candidate]:
    """Whatever its place among the others, and from the day said as well as from the plan's."""
    plan = from_moment(current, zone) if current else Candidate()
    statement = read_statement(text, None)
    candidates: list[Candidate] = []
    for phrase in statement.having(Role.TARGET, Role.PLAIN, Role.PERSONAL):
        day = phrase.day
        if (
            day is None
            or day.is_period
            or (plan.day and day.weekday == plan.day.weekday() and not day.is_dated)
        ):
            continue
        if not (phrase.clock or day.weekday is not None or not strict):
            continue
        found = list(revised(replace(plan, day=None), phrase, said, 0, statement.hint))
        if not found and day.is_dated:
            # The weekday does not fit the date. The owner is shown the date with its own.
            dated = replace(phrase, day=replace(day, weekday=None))
            found = list(revised(plan, dated, said, 0, statement.hint))
        timed_elsewhere = not phrase.clock and any(one.phrase.clock for one in statement.cast)
        candidates += [] if timed_elsewhere and strict else found
    return candidates


def _worded(start: str, said: date, zone: ZoneInfo) -> str:
    local = to_local(start, zone)
    hour = "" if is_all_day(start) else f", {wording.time_of_day(local)}"
    return wording.day(local, said.year) + hour
