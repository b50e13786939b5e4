"""The dates, times and places in a message, worded so that the form can read them back."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from memcal_tui.plans import timewords, wording
from memcal_tui.plans.model import is_all_day, to_local
from memcal_tui.plans.typed.tokens import Day, Hour, Token, Until, likeliest, scan
from memcal_tui.text import folded, own_words

_READ_CHARS = 4000
_NEAR_CHARS = 30
_NAME = r"(?:(?:St|Mt|Dr)\. )?[A-ZÀ-Þ][\w'’&-]*"
_VENUE = r"(?: [a-z]+)?? (?:hall|park|gym|dome|field|library|cafe|studio|cent(?:re|er)|room)\b"
_STREET = (
    "st|street|rd|road|ave?|avenue|blvd|ln|lane|dr|drive|ct|court|pl|place|sq|square|way|terrace"
    "|close|crescent|gardens"
)
_NO_NAME = "[ap]m|at|in|on|by|my|our|your|the"
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"(?i)(?<![:\d])\b(\d{{1,5}}[a-z]? (?!(?:{_NO_NAME})\b)(?:[^\W\d]+\.? ){{1,3}}"
        rf"(?:{_STREET})\b(?:,? (?:apt|unit|suite|flat)\.? \w+)?)",
        r"\b([A-ZÀ-Þ]\w* ?(?i:stra(?:ß|ss)e|str\.?|platz|straat) \d+\w?)",
        r"\b([A-ZÀ-Þ]\w*(?:weg|gasse|allee|laan|gatan) \d+\w?)",
        rf"(?:\b(?:at|in|to)|@|[Ww]here:|[Ll]ocation:) (?:the )?"
        rf"({_NAME}(?: (?:{_NAME}|\d+\b))*(?:{_VENUE})?)",
        rf"(?<![:\d])\b(\d{{3,5}}(?: {_NAME})+)",
        r"(?i)\b((?:room|studio|hall|field|court|gate) (?:\d\w*|[a-z]\d*)\b)",
        r"(?i)\b(\w+['’]s (?:place|house|flat|apartment|office))",
    )
]
_CAPITALS = re.compile(rf"(?<![\w'’]){_NAME}(?: (?:(?:&|of|de|du|la) )?{_NAME})*(?:{_VENUE})?")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:\n])\W*$")
_CHOSEN = re.compile(r" (?:instead|then)\b")
_NO_PLACE = re.compile(
    r"(?i)(?:i(?:['’]\w+)?|[ap]m|ok|hi|hey|hello|dear|thanks|try|maybe|the|is|about|meet|new)$"
)
_OWN_PLACE = re.compile(r"(?i)\b(?:(?:my|our) (?:place|house|flat)|at (?:mine|ours))\b")


def offered_times(text: str, said: date, current: str | None, zone: ZoneInfo) -> list[str]:
    """Each day with the time named beside it. Whatever repeats the present plan is left out."""
    held = to_local(current, zone).replace(tzinfo=None) if current else None
    held_time = held.time() if held and not is_all_day(current or "") else None
    addressless = _PLACES[0].sub("there", own_words(text)[:_READ_CHARS])
    tokens = list(scan(folded(addressless), said))
    hours = [(token, likeliest(each.readings, held_time)) for token, each in _hours(tokens)]
    pairs: list[tuple[date, time | None]] = []
    for token, days in _days(tokens, held.date() if held else None):
        near = sorted(hours, key=lambda hour: _gap(token, hour[0]))
        beside: list[time | None] = [at for other, at in near if _gap(token, other) <= _NEAR_CHARS]
        pairs += [(day, at) for day in days for at in beside[:1] or [held_time]]
    paired = {at for _, at in pairs}
    day = pairs[0][0] if pairs else held.date() if held else said
    pairs += [(day, at) for _, at in hours if at not in paired]
    fresh = (pair for pair in pairs if not held or pair != (held.date(), held_time))
    return list(dict.fromkeys(_worded(day, at, said) for day, at in fresh))


def offered_places(text: str, sender: str, current: str | None) -> list[str]:
    text = own_words(text)[:_READ_CHARS]
    found = [each[1] for pattern in _PLACES for each in pattern.finditer(text)]
    places = [place for place in found if not _names_a_day(place)]
    if _OWN_PLACE.search(text) and sender.split():
        places.append(f"{sender.split()[0]}'s place")
    return _other_than([current or ""], places)


def offered_names(text: str, known: Iterable[str]) -> list[str]:
    """Capitalised words that may name a place, though nothing says so: "Cafe Lune instead?"."""
    text, names = own_words(text)[:_READ_CHARS], []
    for run in _CAPITALS.finditer(text):
        words = run[0].split()
        opens = _OPENS_SENTENCE.search(text[max(run.start() - 8, 0) : run.start()])
        if opens and len(words) == 1 and not _CHOSEN.match(text, run.end()):
            continue
        for is_name, part in groupby(words, lambda w: not (_NO_PLACE.match(w) or _names_a_day(w))):
            if is_name and (name := " ".join(part))[0].isupper():
                names.append(name)
    return _other_than(list(known), names)


def _other_than(known: list[str], places: list[str]) -> list[str]:
    kept: list[str] = []
    for place in places:
        if not any(folded(place) in folded(other) for other in (*known, *kept)):
            kept.append(place)
    return kept


def _names_a_day(place: str) -> bool:
    return timewords.speaks_of_time(place.lstrip("0123456789").split()[0])


def _days(tokens: list[Token], held: date | None) -> Iterator[tuple[Token, list[date]]]:
    dated = [each for each in tokens if isinstance(each.value, Day) and not each.value.weekday]
    for token in tokens:
        if not isinstance(day := token.value, Day):
            continue
        if not day.weekday:
            yield token, list(day.readings)
        elif not any(_gap(token, other) <= len(", the ") for other in dated):
            yield token, [*day.readings, *_in_the_plans_week(day.readings[0], held)]


def _in_the_plans_week(day: date, held: date | None) -> list[date]:
    """ "Sunday instead?" of a plan three weeks off may mean the Sunday beside it."""
    weeks = round((held - day).days / 7) if held else 0
    return [day + timedelta(weeks=weeks)] if weeks > 0 else []


def _hours(tokens: list[Token]) -> Iterator[tuple[Token, Hour]]:
    """A bare number counts right after a day, or as the start of a range that ends in a time."""
    for place, token in enumerate(tokens):
        if not isinstance(hour := token.value, Hour) or not hour.readings:
            continue
        before, after = tokens[place - 1] if place else None, tokens[place + 1 : place + 3]
        follows_day = before and isinstance(before.value, Day) and _gap(before, token) <= 2
        match [each.value for each in after if _gap(token, each) <= len(" until ")]:
            case [Until(), Hour(bare=False)]:
                yield token, hour
            case _ if follows_day or not hour.bare:
                yield token, hour


def _gap(one: Token, other: Token) -> int:
    return max(one.begin - other.end, other.begin - one.end)


def _worded(day: date, at: time | None, said: date) -> str:
    local = datetime.combine(day, at or time())
    return wording.day(local, said.year) + (f", {wording.time_of_day(local)}" if at else "")
