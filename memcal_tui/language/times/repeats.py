"""Reads how a plan repeats, and checks a recurrence rule against that."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct

from memcal_tui.language.times.mentions import Mention, scan
from memcal_tui.language.times.numbers import cardinal, ordinal
from memcal_tui.language.times.periods import stretches
from memcal_tui.language.times.phrases import GLUE
from memcal_tui.language.times.reading import Said
from memcal_tui.language.times.roles import clause_before, is_negated
from memcal_tui.language.times.tokens import Tokens, tokenise
from memcal_tui.language.times.values import Day
from memcal_tui.plans.model import to_local
from memcal_tui.text import folded, own_words

Pace = tuple[str, int]
"""A frequency and an interval."""

_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_PACES: dict[str, Pace] = {
    "day": ("DAILY", 1),
    "night": ("DAILY", 1),
    "week": ("WEEKLY", 1),
    "fortnight": ("WEEKLY", 2),
    "month": ("MONTHLY", 1),
    "year": ("YEARLY", 1),
}
_WEEKDAY = ("weekday", "weekdays", "weekday_short")
_CHECKED = {
    "FREQ",
    "INTERVAL",
    "BYDAY",
    "COUNT",
    "UNTIL",
    "WKST",
    "BYMONTHDAY",
    "BYMONTH",
    "BYSETPOS",
}


class _Rule(Struct, frozen=True):
    pace: Pace
    weekdays: frozenset[int]
    nths: frozenset[int]
    month_days: frozenset[int]
    count: int | None
    until: date | None


class _Words(Struct):
    """What one message says of repeating."""

    paces: set[Pace] = set()
    weekdays: set[int] = set()
    dropped: set[int] = set()
    """Weekdays that it denies or leaves."""
    nths: set[int] = set()
    month_days: set[int] = set()
    counts: set[int] = set()
    weeks: set[int] = set()
    """ "For six weeks"."""
    untils: set[date] = set()
    stops: bool = False
    endless: bool = False


def rule_carrier(
    rule: str | None, said: Sequence[Said], start: str, held_rule: str | None, zone: ZoneInfo
) -> int | None:
    """The newest message that gives a part of this RRULE, if they give all that is new in it.

    With no rule, the one that says that the plan stops repeating.
    """
    first = to_local(start, zone).date()
    heard = [_read(one, first, zone) for one in said]
    if rule is None:
        return max((place for place, words in enumerate(heard) if words.stops), default=None)
    wanted = _parse(rule, first, zone)
    if wanted is None:
        return None
    held = _parse(held_rule, first, zone) if held_rule else None
    carriers = []
    for check in (_pace, _days, _limit):
        verdicts = [
            (place, fits)
            for place, words in enumerate(heard)
            if (fits := check(wanted, held, words)) is not None
        ]
        if verdicts and not verdicts[-1][1]:
            return None
        if verdicts:
            carriers.append(verdicts[-1][0])
        elif not _needs_no_words(check.__name__, wanted, held, first):
            return None
    return max(carriers, default=None)


def speaks_of_onward(text: str) -> bool:
    """Whether a change is said to hold from some date on: "from April 22 on", "from now on"."""
    tokens = tokenise(own_words(text))
    for at in range(tokens.length):
        if tokens[at].has("henceforth") and not is_negated(tokens, at):
            return True
    for mention in scan(tokens):
        if isinstance(mention.value, Day):
            lead, trail = tokens[tokens.before(mention.first, *GLUE)], tokens[mention.after]
            closes = trail.has("onward") and not tokens[mention.after + 1].has(*_WEEKDAY, "the")
            if (
                lead.has("as_of") or (closes and (lead.has("from") or trail.text != "on"))
            ) and not is_negated(tokens, mention.first):
                return True
    return False


def _needs_no_words(part: str, wanted: _Rule, held: _Rule | None, first: date) -> bool:
    """What the plan already has, or what follows from its start."""
    if part == "_pace":
        return held is not None and held.pace == wanted.pace
    if part == "_limit":
        return (wanted.count, wanted.until) == ((held.count, held.until) if held else (None, None))
    days = wanted.weekdays, wanted.nths, wanted.month_days
    if held and days == (held.weekdays, held.nths, held.month_days):
        return True
    own_nths = {
        (first.day + 6) // 7,
        *([-1] if (first + timedelta(7)).month != first.month else []),
    }
    return (
        wanted.weekdays <= {first.weekday()}
        and wanted.nths <= own_nths
        and wanted.month_days <= {first.day}
    )


def _pace(wanted: _Rule, held: _Rule | None, words: _Words) -> bool | None:
    if words.stops and not (words.paces or words.untils or words.counts):
        return False
    if not words.paces:
        return None
    # "Tuesdays" says nothing against a plan that already meets every other week.
    if words.paces == {("WEEKLY", 0)}:
        return wanted.pace == ("WEEKLY", 1) or (
            held is not None and wanted.pace == held.pace != ("DAILY", 1)
        )
    return wanted.pace in words.paces


def _days(wanted: _Rule, held: _Rule | None, words: _Words) -> bool | None:
    if not (words.weekdays or words.dropped or words.month_days):
        return None
    if wanted.pace[0] == "WEEKLY":
        kept = held.weekdays - words.dropped if held else frozenset()
        return wanted.weekdays in (words.weekdays or kept, words.weekdays | kept)
    if wanted.pace[0] == "DAILY":
        return not words.dropped
    if words.nths:
        return wanted.nths == words.nths and wanted.weekdays == words.weekdays
    if wanted.pace[0] == "MONTHLY" and words.month_days and not wanted.weekdays:
        return wanted.month_days <= words.month_days
    return None


def _limit(wanted: _Rule, held: _Rule | None, words: _Words) -> bool | None:
    if not (words.counts or words.weeks or words.untils):
        return (wanted.count, wanted.until) == (None, None) if words.endless else None
    if wanted.until:
        # An UNTIL in UTC may fall on the next day, and an exclusive one on the day before.
        return wanted.until in words.untils
    each_week = len(wanted.weekdays) if wanted.pace[0] == "WEEKLY" else 7
    by_weeks = {-(-weeks // wanted.pace[1]) * each_week for weeks in words.weeks}
    return wanted.count in words.counts | by_weeks


def _parse(rule: str, first: date, zone: ZoneInfo) -> _Rule | None:
    """None for a rule that is malformed, or has parts that no words are read for."""
    try:
        parts = dict(
            part.split("=") for part in rule.upper().removeprefix("RRULE:").split(";") if part
        )
        days = [day for day in parts.get("BYDAY", "").split(",") if day]
        weekdays = frozenset(_CODES.index(day[-2:]) for day in days)
        nths = {int(day[:-2]) for day in days if day[:-2]} | _numbers(parts.get("BYSETPOS"))
        pace = parts["FREQ"], int(parts.get("INTERVAL", 1))
        month_days = _numbers(parts.get("BYMONTHDAY"))
        count = int(parts["COUNT"]) if "COUNT" in parts else None
        until = _until(parts["UNTIL"], zone) if "UNTIL" in parts else None
        if (
            not parts.keys() <= _CHECKED
            or pace[1] < 1
            or _numbers(parts.get("BYMONTH")) - {first.month}
        ):
            return None
    except (KeyError, ValueError, OverflowError):
        return None
    if pace == ("DAILY", 1) and weekdays:
        pace = "WEEKLY", 1
    if pace[0] == "WEEKLY":
        weekdays = weekdays or frozenset({first.weekday()})
    elif pace[0] == "MONTHLY" and not weekdays:
        month_days = month_days or {first.day}
    return _Rule(pace, weekdays, frozenset(nths), frozenset(month_days), count, until)


def _numbers(listed: str | None) -> set[int]:
    return {int(number) for number in listed.split(",")} if listed else set()


def _until(value: str, zone: ZoneInfo) -> date:
    moment = datetime.fromisoformat(value)
    # 23:59:59 UTC is how people write "through that day", whatever their zone.
    plain = moment.tzinfo is None or (moment.hour, moment.minute) in ((23, 59), (0, 0))
    return (moment if plain else moment.astimezone(zone)).date()


def _read(said: Said, first: date, zone: ZoneInfo) -> _Words:
    text = own_words(said.text)
    tokens, words = tokenise(text), _Words()
    mentions = scan(tokens)[:200]
    for at in range(tokens.length):
        if tokens[at].tags:
            _read_word(tokens, at, words)
    if len(words.paces) > 1:
        words.paces.discard(("WEEKLY", 0))
    if words.nths and not any(pace[0] == "MONTHLY" for pace in words.paces):
        words.paces = {("MONTHLY", 1)} if words.paces or words.nths else set()
    days = [mention for mention in mentions if isinstance(mention.value, Day)]
    _read_days(tokens, days, words)
    local, plain = datetime.fromtimestamp(said.at, zone), folded(text[:20_000])
    for at in [at for at in range(tokens.length) if tokens[at].has("until", "last_one")][:10]:
        stop = next(
            (
                token
                for token in tokens[at + 1 : at + 10]
                if token.text in ("", "!", "?", "\n", ";")
            ),
            tokens[at + 10],
        )
        named = plain[tokens[at].begin : stop.begin if stop.text else None][:80]
        if any(mention.first - at in range(1, 5) for mention in days) or any(
            token.has("month") for token in tokens[at + 1 : at + 5]
        ):
            words.untils.update(last for _, last in stretches(named, local, None)[:1])
    words.stops = words.stops and not words.paces
    return words


def _read_word(tokens: Tokens, at: int, words: _Words) -> None:
    token = tokens[at]
    words.endless |= token.has("endless")
    if token.has("one_off"):
        words.stops |= not is_negated(tokens, at)
    if found := list(_paces_at(tokens, at, words)):
        before = list(clause_before(tokens, at))
        if is_negated(tokens, at) or any(near.has("stop") for near in before[:4]):
            words.stops = True
        elif not (
            before
            and (
                before[0].has("left", "was") or (before[0].has("from") and _to_follows(tokens, at))
            )
        ):
            words.paces.update(found)
    if (number := cardinal(tokens, at)) and 1 < number[0] < 500:
        after = number[1] + tokens[number[1]].has("dash")
        after += tokens[after].has("more", "pace")
        unit, lead = tokens[after].tags.get("unit"), tokens[tokens.before(at, "the", "next")]
        if tokens[after].has("sessions") and not tokens[after + 1].has("one", "every"):
            words.counts.add(number[0])
        elif unit and (lead.has("for") or tokens[number[1]].has("dash")):
            (words.weeks if unit == "week" else words.counts).add(
                number[0]
            ) if unit in _PACES else None


def _to_follows(tokens: Tokens, at: int) -> bool:
    return any(token.has("to") for token in tokens[at + 1 : at + 4])


def _paces_at(tokens: Tokens, at: int, words: _Words) -> Iterator[Pace]:
    token = tokens[at]
    if "pace" in token.tags:
        unit, _, rest = token.tags["pace"].partition(" ")
        if unit == "weekdays" and not is_negated(tokens, at):
            words.weekdays.update(map(int, rest))
        yield ("WEEKLY", 1) if unit == "weekdays" else (_PACES[unit][0], int(rest or 1))
    elif token.has("weekdays"):
        yield "WEEKLY", 0
    elif token.has("every"):
        place, interval = at + 1, int(token.tags["every"] or 1)
        if number := ordinal(tokens, place) or cardinal(tokens, place):
            interval, place = number
        if (unit := tokens[place].tags.get("unit")) in _PACES:
            yield _PACES[unit][0], _PACES[unit][1] * interval
        elif tokens[place].has("part") and not tokens[place].has(*_WEEKDAY):
            yield "DAILY", interval
        elif tokens[place].has(*_WEEKDAY):
            monthly = any(near.tags.get("unit") == "month" for near in tokens[place : place + 6])
            yield ("MONTHLY", 1) if monthly else ("WEEKLY", interval if interval > 1 else 0)


def _read_days(tokens: Tokens, days: list[Mention], words: _Words) -> None:
    monthly = any(pace[0] == "MONTHLY" for pace in words.paces)
    previous: tuple[int, int, bool] | None = None
    for mention in days:
        day = mention.value
        assert isinstance(day, Day)
        if day.day and not day.month:
            words.month_days.add(day.day)
        lead = tokens[tokens.before(mention.first, *GLUE, "every")]
        if day.weekday is None or day.day or day.month or (day.which and day.which != "last"):
            continue
        if (
            nth := day.nth
            or (-1 if day.which else 0)
            or _nth_before(tokens, mention.first, monthly)
        ):
            words.nths.add(nth)
            if not monthly:
                words.paces = {("MONTHLY", 1)}
        plural = tokens[mention.after - 1].has("weekdays") or tokens[mention.first - 1].has("every")
        listed = (
            previous is not None
            and mention.first - previous[1] <= 2
            and not lead.has("to", "negation", "left")
        )
        leaves = lead.has("left", "except", "was") or (
            lead.has("from")
            and not words.paces - {("WEEKLY", 0)}
            and _to_follows(tokens, mention.after - 1)
        )
        out = (
            previous[2]
            if listed and previous
            else leaves or is_negated(tokens, mention.first, previous[1] if previous else 0)
        )
        ranged = (
            previous
            and not previous[2]
            and mention.first - previous[1] == 1
            and lead.has("dash", "to", "until")
        )
        if ranged and previous:
            words.weekdays.update(
                (previous[0] + step) % 7 for step in range((day.weekday - previous[0]) % 7 + 1)
            )
        elif out:
            words.dropped.add(day.weekday)
        elif (plural or listed or words.paces) and not lead.has("as_of", "until"):
            words.weekdays.add(day.weekday)
        previous = day.weekday, mention.after, bool(out)
    if ("DAILY", 1) in words.paces and (words.dropped or len(words.weekdays) > 1):
        words.paces, words.weekdays = {("WEEKLY", 1)}, words.weekdays or set(range(7))
    words.weekdays -= words.dropped


def _nth_before(tokens: Tokens, at: int, monthly: bool) -> int:
    """ "First Mondays", and "monthly, on the 2nd Tuesday"."""
    for place in (at - 1, at - 2):
        if (found := ordinal(tokens, place)) and found[1] == at and found[0] <= 5:
            return found[0] if monthly or tokens[at].has("weekdays") or found[0] == 1 else 0
    return 0
