"""A start as far as the messages have settled it, and how one more phrase changes it."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.language.times.mention_values import Amount, Day, TimeOfDay
from memcal_tui.language.times.resolve import (
    add_months,
    at_hour,
    dates_of,
    hours_of,
    in_part,
    monday_of,
    zone_of,
)
from memcal_tui.language.times.time_phrases import Phrase
from memcal_tui.plans.model import is_all_day, to_local, to_moment

_DAY = timedelta(days=1)
_NEAR_DAYS = 45


class Candidate(Struct, frozen=True):
    day: date | None = None
    hour: timedelta | None = None
    """After the day's first midnight. None for a whole day."""
    day_from: int | None = None
    clock_from: int | None = None
    clock: TimeOfDay | None = None
    """As it was said, with its zone."""
    part: str = ""
    """A part of the day that was named with no hour."""
    assumed_day: bool = False
    """No day was named, so it is the day on which the hour was said."""
    until: Phrase | None = None
    option: int = 0
    """Which of one message's options it is a reading of."""

    def moment(self, zone: ZoneInfo) -> str | None:
        """None where the words leave it open, as "Sunday morning" does for a plan at 8 pm."""
        if self.day is None or self.is_open:
            return None
        if self.hour is None:
            return to_moment(self.day)
        return to_moment(at_hour(self.day, self.hour, zone_of(self.clock, zone, self.day)))

    @property
    def is_open(self) -> bool:
        timed = self.hour is not None and self.part not in ("", "all")
        return timed and not in_part(self.time.hour if self.time else 0, self.part)

    @property
    def is_settled(self) -> bool:
        """Whether a message has given its time, rather than only a day for a new plan."""
        return self.hour is not None and (self.day_from, self.clock_from) != (None, None)

    @property
    def time(self) -> time | None:
        return None if self.hour is None else _on_the_dial(self.hour)


def _on_the_dial(hour: timedelta) -> time:
    return time(hour.seconds // 3600, hour.seconds // 60 % 60)


def from_moment(moment: str, zone: ZoneInfo) -> Candidate:
    local = to_local(moment, zone)
    hour = timedelta(hours=local.hour, minutes=local.minute, seconds=local.second)
    return Candidate(local.date(), None if is_all_day(moment) else hour)


def agrees(phrase: Phrase, candidate: Candidate, said: datetime, zone: ZoneInfo) -> bool:
    """Whether every part that the phrase gives can be the candidate's."""
    if phrase.day:
        if candidate.day is None:
            return False
        if candidate.day not in dates_of(phrase.day, said, candidate.day):
            return False
    if not phrase.clock:
        if phrase.part == "all":
            return candidate.hour is None
        fits = (
            not phrase.part or candidate.time is None or in_part(candidate.time.hour, phrase.part)
        )
        return fits and bool(phrase.day or candidate.time)
    if candidate.hour is None:
        return False
    day = candidate.day or said.date()
    meant = at_hour(day, candidate.hour, zone_of(candidate.clock, zone, day))
    there = meant.astimezone(zone_of(phrase.clock, zone, day)).time()
    hours = hours_of(phrase.clock, phrase.part, there)
    return any(_on_the_dial(hour) == there for hour in hours)


def revised(
    base: Candidate, phrase: Phrase, said: datetime, place: int, hint: str
) -> Iterator[Candidate]:
    """Each reading of the phrase, with what it leaves out kept from `base`. Likeliest first."""
    for dated in _with_day(base, phrase.day, said, place):
        if phrase.clock:
            yield from _with_clock(dated, phrase, phrase.clock, said, place, hint)
        elif phrase.part == "all" or (
            phrase.until and base.clock_from is None and base.hour is None
        ):
            clock_from = place if phrase.part else None
            yield replace(
                dated, hour=None, clock=None, clock_from=clock_from, part="", until=phrase.until
            )
        else:
            yield replace(dated, part=phrase.part or dated.part, until=phrase.until or dated.until)


def _with_day(base: Candidate, day: Day | None, said: datetime, place: int) -> list[Candidate]:
    if day is None:
        return [base]
    near = None if base.assumed_day else base.day
    dates = [one for one in dates_of(day, said, near) if one >= said.date() or one == near]
    if day.either_order and len(dates) == 2:
        # The local order holds, unless only the other gives a date that is anywhere near.
        first, second = (abs(one - (near or said.date())).days for one in dates)
        dates = dates[::-1] if second <= _NEAR_DAYS < first else dates[:1]
    return [replace(base, day=one, day_from=place, assumed_day=False) for one in dates]


def _with_clock(
    base: Candidate, phrase: Phrase, clock: TimeOfDay, said: datetime, place: int, hint: str
) -> Iterator[Candidate]:
    # A part of the day from an earlier message outweighs the plan's old hour.
    near = None if clock.zone or base.part else base.time
    hours = start_hours(phrase, clock, near, base.part or hint)
    for hour in hours:
        timed = replace(base, hour=hour, clock=clock, clock_from=place, part="", until=phrase.until)
        if not phrase.day and base.day and base.hour is not None:
            timed = _on_the_nearest_day(timed, base)
        if timed.day is None or timed.assumed_day:
            passed = at_hour(said.date(), hour, said.tzinfo or UTC) < said - timedelta(hours=1)
            if passed and len(hours) > 1 and hour < max(hours):
                continue
            timed = replace(
                timed, day=said.date() + passed * _DAY, day_from=place, assumed_day=True
            )
        yield timed


def _on_the_nearest_day(timed: Candidate, base: Candidate) -> Candidate:
    """ "Make it 1 am", of a plan at 11 pm, is the same night."""
    assert timed.hour is not None and base.hour is not None
    if timed.clock and timed.clock.zone:
        return timed
    gap = timed.hour - base.hour
    if gap <= -timedelta(hours=18):
        return replace(timed, hour=timed.hour + _DAY)
    return replace(timed, hour=timed.hour - _DAY) if gap >= timedelta(hours=21) else timed


def start_hours(
    phrase: Phrase, clock: TimeOfDay, near: time | None, hint: str = ""
) -> list[timedelta]:
    """With the help of its end: "11-1pm" starts at 11 am."""
    last = phrase.until
    if clock.exact or phrase.part or not (last and last.clock and (last.clock.exact or last.part)):
        return hours_of(clock, phrase.part, near, hint)
    end = hours_of(last.clock, last.part)[0]
    both = [timedelta(hours=clock.hour % 12 + half, minutes=clock.minute) for half in (0, 12)]
    return [min(both, key=lambda hour: (end - hour) % _DAY or _DAY)]


def shifted(
    candidates: list[Candidate],
    standing: list[Candidate],
    shifts: list[Amount],
    phrase: Phrase | None,
    said: datetime,
    place: int,
) -> list[Candidate]:
    """Applies "an hour later" and the like to the parts that the message does not spell out."""
    moved: list[Candidate] = []
    for shift in shifts[:4]:
        for candidate in candidates:
            if shift.use == "from_now":
                moved += [] if phrase else _from_now(candidate, shift, said, place)
            elif shift.minutes:
                moved += (
                    [candidate] if phrase and phrase.clock else _by_minutes(candidate, shift, place)
                )
            elif phrase and phrase.day:
                moved += _in_shifted_week(candidate, standing[0], shift, phrase.day)
            else:
                moved += _by_days(candidate, shift, place)
    return moved or (candidates if phrase else [])


def _from_now(candidate: Candidate, shift: Amount, said: datetime, place: int) -> list[Candidate]:
    if shift.signs != (1,):
        return []
    if shift.months:
        return [replace(candidate, day=add_months(said.date(), shift.months), day_from=place)]
    then = (said.astimezone(UTC) + timedelta(minutes=shift.minutes)).astimezone(said.tzinfo)
    return [Candidate(then.date(), timedelta(hours=then.hour, minutes=then.minute), place, place)]


def _by_minutes(candidate: Candidate, shift: Amount, place: int) -> list[Candidate]:
    if candidate.hour is None:
        return []
    minutes = [sign * shift.minutes for sign in shift.signs]
    if shift.use == "past_hour":
        ahead = (shift.minutes - candidate.hour.seconds // 60) % 60
        minutes = [ahead if ahead <= 30 else ahead - 60]
    hours = (candidate.hour + timedelta(minutes=count) for count in minutes)
    return [replace(candidate, hour=hour, clock_from=place, part="", until=None) for hour in hours]


def _by_days(candidate: Candidate, shift: Amount, place: int) -> list[Candidate]:
    if candidate.day is None or candidate.assumed_day:
        return []
    days = (
        add_months(candidate.day, sign * shift.months) + sign * shift.days * _DAY
        for sign in shift.signs
    )
    return [replace(candidate, day=day, day_from=place) for day in days]


def _in_shifted_week(
    candidate: Candidate, base: Candidate, shift: Amount, day: Day
) -> list[Candidate]:
    """ "A week later, on the Thursday"."""
    if (
        day.is_dated
        or day.which
        or day.weekday is None
        or base.day is None
        or shift.days % 7
        or shift.months
    ):
        return [candidate]
    weeks = (monday_of(base.day) + sign * shift.days * _DAY for sign in shift.signs)
    return [replace(candidate, day=monday + day.weekday * _DAY) for monday in weeks]
