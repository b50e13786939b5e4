"""Times and plans in the short English that the brief and the app use."""

from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from memcal_tui.plans.model import is_all_day, to_local

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def day(local: datetime, this_year: int | None = None) -> str:
    """`Sat 6 Mar`, with the year unless it is `this_year`."""
    year = "" if local.year == this_year else f" {local.year}"
    return f"{WEEKDAYS[local.weekday()]} {local.day} {_MONTHS[local.month - 1]}{year}"


def time_of_day(local: datetime) -> str:
    minutes = f":{local.minute:02}" if local.minute else ""
    return f"{local.hour % 12 or 12}{minutes} {'am' if local.hour < 12 else 'pm'}"


def when(
    start: str,
    end: str | None,
    zone: tzinfo,
    this_year: int | None = None,
    own_zone: str | None = None,
    *,
    with_end: bool = False,
) -> str:
    """`Sat 6 Mar, 8 pm`, or `with_end`, `8–11 pm`. A plan of over a day always has its end.

    `zone` is the owner's. A plan whose own zone differs reads
    `Sat 6 Mar, 7:30 pm GMT (London; 2:30 pm your time)`.
    """
    there = differing_zone(start, zone, own_zone)
    first = to_local(start, there or zone)
    last = to_local(end, there or zone) if end else first
    long = last - first > timedelta(days=1)
    if is_all_day(start):
        through = f" to {day(last - timedelta(days=1), this_year)}" if long else ""
        return f"{day(first, this_year)}{through}, all day"
    if with_end and last.date() != first.date() and last - first >= timedelta(hours=12):
        long = True
    through = f" to {day(last, this_year)}, {time_of_day(last)}" if long else ""
    until = last if with_end and end and end != start and not long else None
    text = f"{day(first, this_year)}, {_hours(first, until)}{through}"
    return f"{text} {_zone_note(first, until, zone)}" if there else text


def _hours(first: datetime, last: datetime | None) -> str:
    if last is None:
        return time_of_day(first)
    begins, ends = time_of_day(first), time_of_day(last)
    shared = begins[-2:] == ends[-2:] and first.date() == last.date()
    return f"{begins[:-3] if shared else begins}–{ends}"


def differing_zone(start: str, zone: tzinfo, own_zone: str | None) -> ZoneInfo | None:
    """The plan's own zone, if its clocks then read differently from the owner's."""
    if own_zone is None or is_all_day(start):
        return None
    there = ZoneInfo(own_zone)
    return (
        there if to_local(start, there).utcoffset() != to_local(start, zone).utcoffset() else None
    )


def _zone_note(there: datetime, until: datetime | None, zone: tzinfo) -> str:
    here = there.astimezone(zone)
    hours = _hours(here, until and until.astimezone(zone))
    label, name = there.tzname() or "", str(there.tzinfo)
    city = "" if name.startswith("Etc/") else f"{name.rpartition('/')[2].replace('_', ' ')}; "
    weekday = "" if here.date() == there.date() else f"{WEEKDAYS[here.weekday()]} "
    label = label if label.isalpha() else f"UTC{label}"
    return f"{label} ({city}{weekday}{hours} your time)"


def stamp(local: datetime, now: datetime) -> str:
    """`11:58` today, otherwise `Wed 3 Mar 11:58`."""
    prefix = "" if local.date() == now.date() else f"{day(local, now.year)} "
    return f"{prefix}{local.hour:02}:{local.minute:02}"
