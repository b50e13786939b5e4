"""Instants and plans' times, short enough for a column."""

from memcal_tui.clock import DAY, Clock
from memcal_tui.plans import wording
from memcal_tui.plans.model import is_all_day, to_local


def stamp(clock: Clock, instant: float) -> str:
    """`11:58` today, `Wed 11:58` within a week, otherwise with the date."""
    local, now = clock.local(instant), clock.local(clock.now())
    if 0 < abs((local.date() - now.date()).days) < 7:
        return f"{wording.day(local)[:3]} {local:%H:%M}"
    return wording.stamp(local, now)


def day(clock: Clock, moment: str) -> str:
    return wording.day(to_local(moment, clock.zone), clock.today().year)


def hour(clock: Clock, moment: str) -> str:
    return "all day" if is_all_day(moment) else wording.time_of_day(to_local(moment, clock.zone))


def span(clock: Clock, start: str, end: str | None) -> str:
    """`Sat 6 Mar, 8 pm to 11 pm`. The form can read it back."""
    text = wording.when(start, end, clock.zone, clock.today().year)
    short = end and end > start and not is_all_day(start) and " to " not in text
    return f"{text} to {hour(clock, end)}" if end and short else text


def hours(clock: Clock, instant: float) -> str:
    return f"{clock.local(instant):%H:%M}"


def short(clock: Clock, instant: float) -> str:
    """For the header: the time if it is within a day, otherwise the date."""
    if clock.now() - instant < DAY:
        return hours(clock, instant)
    return wording.day(clock.local(instant), clock.today().year)[len("Sat ") :]
