"""Reads what the owner types for a time: `sun 8pm`, `12 mar 9-10:30`, `fri to sun all day`."""

import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from memcal_tui.errors import Refusal
from memcal_tui.plans import wording
from memcal_tui.plans.model import is_all_day, to_local, to_moment
from memcal_tui.plans.typed.tokens import Day, Hour, Token, Until, likeliest, scan
from memcal_tui.text import folded, one_line, words

_FILLER = {"at", "on", "the", "this", "from", "of"}
_EXAMPLES = "Try 'sun 8pm' or '12 mar 9-10:30'."


def read_when(typed: str, said: date, current: str | None, zone: ZoneInfo) -> dict[str, str]:
    """A `start`, and an `end` if one is given. What is left out stays as in `current`."""
    text, all_day = re.subn(r"\ball.?day\b", " ", folded(one_line(typed)))
    first, last = _halves(text, said)
    held = to_local(current, zone) if current else None
    held_time = held.time() if held and not is_all_day(current or "") else None
    if not (first or (all_day and held)):
        raise Refusal(f"Give a day or a time. {_EXAMPLES}")
    day = _one_day(first) or (held.date() if held else said)
    last_day = _one_day(_halves(text, day)[1])
    begins, ends = _one_hour(first), _one_hour(last)
    if last_day and last_day < day:
        raise Refusal("The end is before the start.")
    if all_day and (begins or ends):
        raise Refusal("Give either a time or 'all day'.")
    if all_day or not (begins or (held_time and (ends or not last_day))):
        if ends:
            raise Refusal("Give the time at which it starts, too.")
        end = {"end": to_moment(last_day + timedelta(days=1))} if last_day else {}
        return {"start": to_moment(day), **end}
    clock = _start_time(begins, ends if not last_day else (), held_time)
    start = datetime.combine(day, clock, zone)
    if not (ends or last_day):
        return {"start": to_moment(start)}
    days = [last_day] if last_day else [day, day + timedelta(days=1)]
    candidates = (datetime.combine(on, at, zone) for on in days for at in ends or [clock])
    if not (later := [each for each in candidates if each > start]):
        raise Refusal("The end is before the start.")
    return {"start": to_moment(start), "end": to_moment(min(later))}


def _halves(text: str, said: date) -> tuple[list[Token], list[Token]]:
    tokens, rest = list(scan(text, said)), text
    for token in reversed(tokens):
        rest = f"{rest[: token.begin]} {rest[token.end :]}"
    if unknown := [word for word in words(rest) if word not in _FILLER]:
        raise Refusal(f"'{one_line(unknown[0], 20)}' is not a day or a time. {_EXAMPLES}")
    cut = next((n for n, each in enumerate(tokens) if isinstance(each.value, Until)), len(tokens))
    return tokens[:cut], tokens[cut + 1 :]


def _one_day(tokens: list[Token]) -> date | None:
    days = [token.value for token in tokens if isinstance(token.value, Day)]
    if not days:
        return None
    named = [each.readings[0].weekday() for each in days if each.weekday]
    dated = [each for each in days if not each.weekday]
    if len(dated) > 1 or len(named) > 1:
        raise Refusal("That is two days. Put 'to' between a start and an end.")
    if not dated:
        return days[0].readings[0]
    if not (readings := dated[0].readings):
        raise Refusal("There is no such date.")
    fitting = [each for each in readings if named in ([], [each.weekday()])]
    if len(fitting) == 1:
        return fitting[0]
    spelled = [wording.day(datetime.combine(each, time()), each.year) for each in readings]
    if fitting:
        raise Refusal(f"That could be {' or '.join(spelled)}. Name the month.")
    raise Refusal(f"That date is {spelled[0]}. Check the weekday.")


def _one_hour(tokens: list[Token]) -> tuple[time, ...]:
    hours = [token.value for token in tokens if isinstance(token.value, Hour)]
    if len(hours) > 1:
        raise Refusal("That is two times. Put '-' between a start and an end.")
    if hours and not hours[0].readings:
        raise Refusal(f"There is no such time of day. {_EXAMPLES}")
    return hours[0].readings if hours else ()


def _start_time(begins: tuple[time, ...], ends: tuple[time, ...], held: time | None) -> time:
    if held and not begins:
        return held
    before_end = [each for each in begins if len(ends) == 1 and each < ends[0]]
    return max(before_end) if before_end else likeliest(begins, held)
