"""Counts a mention from the day on which it was said, and from the plan that it is about."""

from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil.easter import easter

from memcal_tui.language.times.mention_values import YEARS, Day, TimeOfDay
from memcal_tui.language.times.zone_names import label_zone

JUST_PASSED_DAYS = 31
"""A date with no year that is at most this old is past. An older one is next year's."""
_SMALL_HOURS = 4
_WEEKDAY_SEARCH_DAYS = 50
"""How far ahead "Friday the 8th" is looked for. Beyond that, a slip is likelier."""
_WEEK = timedelta(days=7)
_MONTH_FIRST = (
    "America/",
    "US/",
    "Pacific/Honolulu",
    "Asia/Manila",
    "Asia/Tokyo",
    "Asia/Shanghai",
    "Asia/Seoul",
)
_PARTS = {"morning": (1, 12), "afternoon": (12, 19), "evening": (16, 24), "night": (17, 29)}
"""From and before which hour. The night runs into the next day."""


def dates_of(day: Day, said: datetime, near: date | None = None) -> list[date]:
    """The dates that it can mean, likeliest first. `near` is the plan's day."""
    today = said.date()
    near = near if near and near >= today else None
    if day.is_dated:
        found = _dated(day, said, near)
        if day.which in ("after", "before") and day.weekday is not None:
            return [_beside(anchor, day.weekday, day.which) for anchor in _plus(found, day.plus)]
        found = _plus(found, day.plus)
        return [one for one in found if day.weekday in (None, one.weekday()) or day.plus]
    if day.month or day.months is not None:
        return []
    if day.weeks is not None:
        return _in_week(day, day.weeks, today, near)
    return _plus(_weekdays(day, today, near), day.plus)


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def nth_weekday(year: int, month: int, weekday: int, nth: int) -> list[date]:
    days = (date(year, month, number + 1) for number in range(monthrange(year, month)[1]))
    matching = [day for day in days if day.weekday() == weekday]
    return matching[-1:] if nth < 0 else matching[nth - 1 : nth]


def _plus(days: list[date], count: int) -> list[date]:
    return [day + timedelta(count) for day in days]


def _beside(anchor: date, weekday: int, which: str) -> date:
    if which == "after":
        return anchor + timedelta((weekday - anchor.weekday()) % 7 or 7)
    return anchor - timedelta((anchor.weekday() - weekday) % 7 or 7)


def _in_week(day: Day, weeks: int, today: date, near: date | None) -> list[date]:
    own = (near or today).weekday()
    weekdays = (
        [day.weekday] if day.weekday is not None else [5, 6] if day.weekend and own < 5 else [own]
    )
    found = [monday_of(today) + weeks * _WEEK + timedelta(weekday) for weekday in weekdays]
    if near and day.is_period and weeks == 1 and near >= found[0] and len(found) == 1:
        # Of a plan that is that far off already, it may mean the week after the plan's.
        return [*found, near + _WEEK]
    # At the weekend, "this week" is the one about to begin.
    return _plus(found, 7) if found[-1] < today and not weeks and today.weekday() > 4 else found


def _weekdays(day: Day, today: date, near: date | None) -> list[date]:
    assert day.weekday is not None
    coming = today + timedelta((day.weekday - today.weekday()) % 7)
    if day.which == "last":
        return [coming - _WEEK]
    if day.which == "this":
        return [coming]
    if day.which in ("after", "before"):
        return [
            _beside(near or (today if day.which == "after" else coming), day.weekday, day.which)
        ]
    if day.which == "next":
        if coming == today:
            return [coming + _WEEK]
        if day.plus or monday_of(coming) > monday_of(today):
            return [coming]
        return [coming + _WEEK, coming]
    if near is None or day.plus:
        return [coming, coming + _WEEK] if coming == today and not day.plus else [coming]
    closest = near + timedelta((day.weekday - near.weekday() + 3) % 7 - 3)
    if closest == near:
        return [near]
    in_its_week = monday_of(near) + timedelta(day.weekday)
    soon = near - today <= _WEEK
    # A plan that cannot be kept is more often put off than brought forward.
    put_off = [_beside(near, day.weekday, "after")] if (near - closest).days == 3 else []
    found = [closest, *([coming] if soon and coming != today else []), in_its_week, *put_off]
    return [one for one in dict.fromkeys(found) if one >= today] or [coming]


def _dated(day: Day, said: datetime, near: date | None) -> list[date]:
    today = said.date()
    if day.ahead is not None:
        found = [today + timedelta(day.ahead)]
        # Someone who has not yet gone to bed may call the coming day "tomorrow".
        return [*found, today] if day.ahead == 1 and said.hour < _SMALL_HOURS else found
    if day.months is not None:
        then = add_months(today, day.months)
        return _in_month(day, then.year, then.month)
    years = [day.year] if day.year else range(today.year - 1, today.year + 5)
    years = [year for year in years if year in YEARS]
    if day.easter:
        return _nearest([easter(year) for year in years], today, near, bool(day.year))
    if day.month is None:
        return _day_of_month(day, today, near)
    orders = [(day.month, day.day)]
    if day.either_order and day.day and day.day != day.month:
        orders.insert(0 if str(said.tzinfo).startswith(_MONTH_FIRST) else 1, (day.day, day.month))
    found = []
    for month, number in orders:
        ordered = Day(weekday=day.weekday, day=number, nth=day.nth)
        dates = [one for year in years for one in _in_month(ordered, year, month)]
        found += _nearest(dates, today, near, bool(day.year))
    return found


def _in_month(day: Day, year: int, month: int) -> list[date]:
    with suppress(ValueError):
        if day.nth and day.weekday is not None:
            return nth_weekday(year, month, day.weekday, day.nth)
        return [date(year, month, day.day or 0)]
    return []


def _nearest(dates: list[date], today: date, near: date | None, given: bool) -> list[date]:
    recent = [day for day in dates if given or (today - day).days <= JUST_PASSED_DAYS]
    return sorted(recent, key=lambda day: abs(day - (near or recent[0])))[:1]


def _day_of_month(day: Day, today: date, near: date | None) -> list[date]:
    def around(anchor: date, steps: Iterable[int]) -> list[date]:
        months = (add_months(anchor, step) for step in steps)
        found = [one for month in months for one in _in_month(day, month.year, month.month)]
        return [one for one in found if one >= today]

    coming = around(today, range(3))
    beside = sorted(around(near, range(-1, 2)), key=lambda one: abs(one - near)) if near else []
    if day.weekday is not None and not day.nth and not day.which:
        soon = [one for one in coming if (one - today).days <= _WEEKDAY_SEARCH_DAYS]
        fitting = [one for one in (*beside[:2], *soon) if one.weekday() == day.weekday]
        return fitting[:1] or coming[:1]
    if not (near and beside):
        return coming[:1]
    # "The 12th", of a plan on the 30th, may be in its own month or the next.
    return [beside[0], *(one for one in beside[1:2] if abs(one - near).days <= 18)]


def in_part(hour: int, part: str) -> bool:
    first, last = _PARTS[part]
    return first <= hour < last or first <= hour + 24 < last


def hours_of(
    clock: TimeOfDay, part: str = "", near: time | None = None, hint: str = ""
) -> list[timedelta]:
    """How long after the day's first midnight it can be, likeliest first.

    `part` is a part of the day named with it, and `hint` one that the text suggests ("dinner").
    """
    hours = [clock.hour] if clock.exact else [clock.hour % 12, clock.hour % 12 + 12]
    fitting = [hour for hour in hours if part in _PARTS and in_part(hour, part)]
    if fitting:
        hours = [fitting[0] + 24 * (part == "night" and fitting[0] < 5)]
    elif len(hours) == 2 and part in ("afternoon", "evening"):
        hours = [24 if hours[1] == 12 else hours[1]]
    elif len(hours) == 2:
        morning, hours = hours[0], _by_context(hours, clock.minute, near, hint)
        if clock.formal and morning >= 6 and not hint:
            hours = list(dict.fromkeys([*hours, morning] if near else [morning, *hours]))
    return [timedelta(hours=hour, minutes=clock.minute) for hour in hours]


def _by_context(hours: list[int], minute: int, near: time | None, hint: str) -> list[int]:
    am, pm = hours
    if near is not None:
        held = near.hour + near.minute / 60 - minute / 60
        close = sorted((am, pm, am + 24), key=lambda hour: abs(hour - held))[0]
        if abs(close - held) <= (3.5 if 6 <= close < 22 else 2.5):
            return [close]
        if close == 24 and near.hour >= 19:
            return [24, 12]
    if hint and (hinted := [hour for hour in hours if in_part(hour, hint) and hour >= 5]):
        return hinted[:1]
    if am < 6:
        return [pm, am] if am == 5 and minute and near is None else [pm]
    if near is not None and (am < 10 or near.hour >= 19):
        return sorted((pm, am), key=lambda hour: abs(hour - near.hour))
    return [pm, am] if am < 9 else [am, pm]


def zone_of(clock: TimeOfDay | None, zone: ZoneInfo, day: date) -> tzinfo:
    """The zone that the clock names, or else the plan's."""
    name = clock.zone if clock else ""
    if not name:
        return zone
    if name[0] in "+-":
        offset = timedelta(hours=int(name[1:3]), minutes=int(name[3:]))
        return timezone(offset if name[0] == "+" else -offset)
    if not name.islower():
        return ZoneInfo(name)
    # "IST" and "CST" each mean several zones. To someone who lives in one, they mean that one.
    own = {
        (zone.tzname(datetime(day.year, month, 1, tzinfo=zone)) or "").lower() for month in (1, 7)
    }
    return zone if name in own else ZoneInfo(label_zone(name))


def at_hour(day: date, hour: timedelta, zone: tzinfo) -> datetime:
    """On the wall clock, whatever daylight saving does that day."""
    return datetime.combine(day, time(), zone) + hour
