"""Instants and plans' times, short enough for a column."""

from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY, Clock
from memcal_tui.plans import wording
from memcal_tui.plans.model import is_all_day, to_local


def stamp(clock: Clock, instant: float) -> str:
    """`11:58 am` today, `Wed 11:58 am` within a week, otherwise with the date."""
    local, today = clock.local(instant), clock.today()
    date = wording.day(local, today.year)
    apart = abs((local.date() - today).days)
    prefix = "" if not apart else f"{date[:3]} " if apart < 7 else f"{date} "
    return prefix + hours(clock, instant)


def age(clock: Clock, instant: float) -> str:
    """As `stamp`, but after a week only the day and month."""
    local = clock.local(instant)
    if (clock.today() - local.date()).days < 7:
        return stamp(clock, instant)
    return short(clock, instant)


def day(clock: Clock, moment: str, own_zone: str | None = None) -> str:
    """`own_zone`, here and below, is the plan's. Its clock is used where it is not the owner's."""
    there = wording.differing_zone(moment, clock.zone, own_zone)
    return wording.day(to_local(moment, there or clock.zone), clock.today().year)


def day_of(clock: Clock, instant: float) -> str:
    local, today = clock.local(instant), clock.today()
    return {0: "today", 1: "yesterday"}.get((today - local.date()).days) or wording.day(
        local, today.year
    )


def hour(clock: Clock, moment: str, own_zone: str | None = None) -> str:
    """`8 pm`, or `7:30 pm GMT`."""
    if is_all_day(moment):
        return "all day"
    there = wording.differing_zone(moment, clock.zone, own_zone)
    local = to_local(moment, there or clock.zone)
    label = f"{local:%Z}" if f"{local:%Z}".isalpha() else f"UTC{local:%Z}"
    return wording.time_of_day(local) + (f" {label}" if there else "")


def hour_in_day(clock: Clock, moment: str, own_zone: str | None) -> str:
    """For a list by the owner's days: `Sun 1 am GMT` under Saturday."""
    there = day(clock, moment, own_zone)
    return f"{there[:3]} " * (there != day(clock, moment)) + hour(clock, moment, own_zone)


def typed_span(clock: Clock, start: str, end: str | None, zone: ZoneInfo) -> str:
    """`Sat 6 Mar, 8 pm to 11 pm`, on that zone's clock. The form can read it back."""
    text = wording.when(start, end, zone, clock.today().year)
    short = end and end > start and not is_all_day(start) and " to " not in text
    return f"{text} to {wording.time_of_day(to_local(end, zone))}" if end and short else text


def span(clock: Clock, start: str, end: str | None, own_zone: str | None = None) -> str:
    """`Sat 6 Mar, 7:30 pm to 10 pm GMT (London; 2:30 pm your time)`."""
    zone = wording.differing_zone(start, clock.zone, own_zone) or clock.zone
    noted = wording.when(start, None, clock.zone, own_zone=own_zone)
    note = noted.removeprefix(wording.when(start, None, zone))
    return typed_span(clock, start, end, zone) + note


def hours(clock: Clock, instant: float) -> str:
    return wording.time_of_day(clock.local(instant))


def short(clock: Clock, instant: float) -> str:
    """For the header: the time if it is within a day, otherwise the date."""
    if clock.now() - instant < DAY:
        return hours(clock, instant)
    return wording.day(clock.local(instant), clock.today().year)[len("Sat ") :]
