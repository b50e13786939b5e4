"""The date and time that open each entry of a WhatsApp export, in any phone's locale."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.text import folded

Order = Literal["dmy", "mdy", "ymd"]

_MARKS = "[\u200e\u200f\u061c\u202a-\u202e\ufeff]{0,3}"
_DATE = (
    rf"(?P<day>\d{{1,4}}{_MARKS}(?P<separator>[./-]) ?\d{{1,2}}{_MARKS}(?P=separator) ?\d{{1,4}})"
)
_WORDS = r"[^\d\[\]\n:–-]"
_TIME = r"(?P<hour>\d{1,2})(?:[:.]|\s?h\s?)(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_OPEN = rf"{_MARKS}(?P<bracket>\[)?{_MARKS}"
_CLOSE = r"(?(bracket)\]:?\s|(?:\s[-–]|:)\s)"
_BETWEEN = rf"(?P<between>{_WORDS}{{1,20}})"
_AFTER = rf"(?P<after>{_WORDS}{{0,20}}?)"
LAYOUTS = (
    re.compile(_OPEN + _DATE + _BETWEEN + _TIME + _AFTER + _CLOSE),
    re.compile(_OPEN + _TIME + _BETWEEN + _DATE + _AFTER + _CLOSE),
)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(text)))


# Each word for a part of the day, by the first of the twelve hours that it can stand for.
_PERIOD_STARTS = {
    _letters(word): start
    for start, names in {
        0: "am vorm morgens vormittags fm ap de dop ÖÖ πμ ص قظ SA PG 上午 凌晨 清晨 早上 午前 오전 "
        "새벽 damanhã damadrugada delamañana delamadrugada inthemorning पूर्वाह्न सुबह дп "
        "לפנה״צ בבוקר",
        10: "mittags 中午 meio-dia delmediodía noon दोपहर",
        12: "pm nachm nachmittags abends em ip du odp ÖS μμ م بظ CH PTG 下午 傍晚 晚上 午後 오후 "
        "저녁 datarde danoite delatarde delanoche intheafternoon intheevening अपराह्न शाम пп "
        "אחה״צ בערב",
        18: "nachts atnight रात 밤 בלילה meia-noite midnight",
    }.items()
    for word in names.split()
}
_FILLER = re.compile(r"(?<!\w)(?:klo|kl|um|uhr|at(?! night)|às?|om|г|р|ч|в|h|น|เวลา)(?!\w)", re.I)
_FIRST_YEAR, _LAST_YEAR = 2009, 2051
_BUDDHIST_ERA = 543
# Travel and late delivery put lines a little out of order, or ahead of the reader's clock.
_SLACK = timedelta(days=2)


class Style(NamedTuple):
    """What all stamps of one export share, and a date typed inside a message rarely does."""

    bracket: str | None
    separator: str
    has_seconds: bool
    has_long_year: bool


def style_of(stamp: re.Match[str]) -> Style:
    return _style(stamp["bracket"], stamp["separator"], stamp["second"] is not None, stamp["day"])


@lru_cache(maxsize=256)
def _style(bracket: str | None, separator: str, has_seconds: bool, day: str) -> Style:
    return Style(bracket, separator, has_seconds, max(_numbers(day)) > 99)


def wall_time(stamp: re.Match[str], order: Order) -> datetime | None:
    """The time on the phone's clock, or None if the stamp names none."""
    text, hour, minute, second, between, after = stamp.group(
        "day", "hour", "minute", "second", "between", "after"
    )
    day, clock = day_of(text, order), _clock(hour, minute, between, after)
    seconds = int(second) if second else 0
    if day is None or clock is None or seconds > 59:
        return None
    return datetime(day.year, day.month, day.day, clock[0], clock[1], seconds)  # noqa: DTZ001


@lru_cache(maxsize=2048)
def _clock(digits: str, minute: str, between: str, after: str) -> tuple[int, int] | None:
    hour = _hour(digits, between, after)
    return None if hour is None or int(minute) > 59 else (hour, int(minute))


@lru_cache(maxsize=256)
def day_of(text: str, order: Order) -> date | None:
    numbers = _numbers(text)
    parts = dict(zip("ymd" if numbers[0] > 99 else order, numbers, strict=True))
    year = parts["y"]
    if year < 100:
        year += 2000 if 2000 + year <= _LAST_YEAR else 2500
    if year > 2500:
        year -= _BUDDHIST_ERA
    try:
        return date(year, parts["m"], parts["d"]) if _FIRST_YEAR <= year <= _LAST_YEAR else None
    except ValueError:
        return None


def settle_order(days: list[tuple[int, str]], options: ReadOptions, name: str) -> Order:
    """The one order of a file's dates, given the line and text of each change of day."""
    orders: tuple[Order, ...] = ("dmy", "mdy", "ymd")
    readings = {order: [day_of(text, order) for _, text in days] for order in orders}
    # A date that is impossible in every order is a damaged line, and no evidence.
    usable = [at for at in range(len(days)) if any(read[at] for read in readings.values())]
    possible = {
        order: dates
        for order, read in readings.items()
        if len(dates := [day for at in usable if (day := read[at])]) == len(usable)
    }
    today = datetime.fromtimestamp(options.now, options.zone).date()
    plausible = [order for order, dates in possible.items() if _is_plausible(dates, today)]
    # A short year comes first in so few locales that it is believed only if nothing else fits.
    if plausible == ["ymd"]:
        if options.date_order not in possible:
            return "ymd"
    else:
        plausible = [order for order in plausible if order != "ymd"]
    differing = [at for at in usable if readings["dmy"][at] != readings["mdy"][at]]
    if not differing:
        return "dmy"
    if len(certain := [order for order in possible if order != "ymd"]) == 1:
        return certain[0]
    if options.date_order:
        return options.date_order
    if len(plausible) == 1:
        return plausible[0]
    line, text = days[differing[0]]
    doubt = (
        "could be day/month or month/day" if certain else "starts a mix of day/month and month/day"
    )
    raise SourceError(
        f"{name}, line {line}: {text} {doubt}, and the other dates do not settle it. "
        "Import it with --date-order dmy (day first) or --date-order mdy (month first)."
    )


def _is_plausible(dates: Iterable[date], today: date) -> bool:
    latest = date.min + _SLACK
    for day in dates:
        if not latest - _SLACK <= day <= today + _SLACK:
            return False
        latest = max(latest, day)
    return True


@lru_cache(maxsize=256)
def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", text))


@lru_cache(maxsize=256)
def _hour(digits: str, between: str, after: str) -> int | None:
    hour = int(digits)
    if hour > 12:
        return hour if hour < 24 else None
    period = _letters(_FILLER.sub("", f"{between} {after}"))
    if not period:
        return hour
    start = _PERIOD_STARTS.get(period)
    return None if start is None else (start + (hour - start) % 12) % 24
