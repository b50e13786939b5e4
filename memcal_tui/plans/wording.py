"""Times and plans in the short English that the brief and the app use."""

from datetime import datetime, timedelta, tzinfo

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


def when(start: str, end: str | None, zone: tzinfo, this_year: int | None = None) -> str:
    """`Sat 6 Mar, 8 pm`. The end is given only for a plan that lasts more than a day."""
    first = to_local(start, zone)
    last = to_local(end, zone) if end else first
    long = last - first > timedelta(days=1)
    if is_all_day(start):
        through = f" to {day(last - timedelta(days=1), this_year)}" if long else ""
        return f"{day(first, this_year)}{through}, all day"
    through = f" to {day(last, this_year)}, {time_of_day(last)}" if long else ""
    return f"{day(first, this_year)}, {time_of_day(first)}{through}"


def stamp(local: datetime, now: datetime) -> str:
    """`11:58` today, otherwise `Wed 3 Mar 11:58`."""
    prefix = "" if local.date() == now.date() else f"{day(local, now.year)} "
    return f"{prefix}{local.hour:02}:{local.minute:02}"
