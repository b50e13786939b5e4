"""Each start that the talk could mean, with the signs for and against it.

A day and an hour are often settled in different messages, so each is collected alone and every
pair is an option. The strict reader's results are signs like any other.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import product
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.api.views.suggestions.heard import Heard
from memcal_tui.api.views.suggestions.odds import Option, Signs, strongest
from memcal_tui.api.views.suggestions.suggestion import Suggested
from memcal_tui.api.views.suggestions.word_runs import READ_CHARS
from memcal_tui.language import lexicon
from memcal_tui.language.places import find_addresses
from memcal_tui.language.times.mentions import Amount, TimeOfDay, find_mentions
from memcal_tui.language.times.reading import Held, Reading, read_starts
from memcal_tui.language.times.resolve import at_hour, dates_of, hours_of, zone_of
from memcal_tui.language.times.roles import Role
from memcal_tui.plans.model import Fields, Occurrence, is_all_day, to_instant, to_local, to_moment
from memcal_tui.text import folded

_ROLES = {
    Role.TARGET: "target",
    Role.PLAIN: "plain",
    Role.NAMING: "naming",
    Role.LEFT: "refused",
    Role.DENIED: "refused",
}
_CUES = """any lead best main_thread asks names other_occasion moves settles agrees outcome personal
short accepted opposed dropped stays objects off place_lost opens shared"""
_FIGURE = re.compile(r"(?<![\w$£€#:./-])(1[0-2]|[1-9])(?:[:.]([0-5][05]))?(?![\w%/-]|[:.,]\d)")
_MOST_VALUES = 8
_EITHER_HALF, _HALF_DAY = range(5, 12), timedelta(hours=12)
_WEIGHTY = 0.25
_FIRST_HOUR, _LAST_HOUR = 7, 22


class _Named(Struct):
    """A day or an hour, as one message gives it."""

    value: date | time
    heard: Heard
    role: str
    is_likeliest: bool = True
    """Of the things that its words can mean."""
    phrase: int | None = None
    """Shared by a day and an hour that are said together."""
    is_exact: bool = False
    """A day of the month, or an hour with its minutes or its half of the day."""
    is_loose: bool = False
    """A "today" or "tomorrow" that has no hour, and to which nothing is moved."""


def start_options(talk: Sequence[Heard], one: Occurrence, zone: ZoneInfo) -> Iterator[Option]:
    held = to_local(one.start, zone)
    plan = held.date(), None if is_all_day(one.start) else held.time()
    named = [found for heard in talk for found in _named(heard, one, zone)]
    strict = _strict_readings(talk, one, zone)
    for read, _ in strict:
        named += _parts_of(read, named, zone)
    is_in_doubt = any(_unsettles(heard) for heard in talk if "lead" in heard.cues)
    days = _values([mention for mention in named if isinstance(mention.value, date)], plan[0])
    hours = _values([mention for mention in named if isinstance(mention.value, time)], plan[1])
    for (day, by_day), (hour, by_hour) in product(days.items(), hours.items()):
        if (day, hour) == plan:
            continue
        assert isinstance(day, date) and not isinstance(hour, date)
        start = to_moment(day if hour is None else datetime.combine(day, hour, zone))
        new = [
            said
            for said, is_new in ((by_day, day != plan[0]), (by_hour, hour != plan[1]))
            if is_new
        ]
        signs = {"start": 1.0, "nothing_moves": not is_in_doubt}
        for said in new:
            for name, strength in _for_value(said, named).items():
                signs[name] = signs.get(name, 0) + strength / len(new)
        signs["replaces_the_plans"] = _replacing(new, [*days[plan[0]], *hours[plan[1]]])
        signs |= _for_pair(new, by_day, by_hour, named) | _for_distance(day, hour, held)
        ends: Fields = {}
        for (reading, _), sign in strict:
            if to_instant(reading.moment, zone) == to_instant(start, zone):
                signs = strongest([*signs.items(), sign])
                ends |= {"end": reading.end} if reading.end else {}
        evidence = {max(said, key=_telling).heard.cited.message for said in new}
        yield Option(Suggested({"start": start} | ends, tuple(sorted(evidence))), signs)


def _unsettles(heard: Heard) -> bool:
    statement = heard.statement
    words_it = heard.cues & {"moves", "objects", "outcome", "settles", "takes_back"}
    return bool(words_it or statement.having(Role.TARGET) or statement.amounts)


def _telling(named: _Named) -> tuple[bool, float]:
    return named.role != "refused", named.heard.weight


def _named(heard: Heard, one: Occurrence, zone: ZoneInfo) -> Iterator[_Named]:
    held, said = to_local(one.start, zone), datetime.fromtimestamp(heard.cited.said_at, zone)
    near, hint = None if is_all_day(one.start) else held.time(), heard.statement.hint
    for place, member in enumerate(heard.statement.cast):
        phrase, role = member.phrase, _ROLES.get(member.role, "aside")
        if phrase.day and (not phrase.day.is_period or member.role is Role.TARGET):
            # "The Tuesday after, 2 Nov" may be that date, and not the Tuesday after it.
            dated = replace(phrase.day, which="") if phrase.day.is_dated else phrase.day
            days = (day for way in (dated, phrase.day) for day in dates_of(way, said, held.date()))
            for rank, day in enumerate(dict.fromkeys(days)):
                if day >= said.date():
                    is_loose = dated.ahead is not None and not phrase.clock and role != "target"
                    yield _Named(day, heard, role, not rank, place, dated.day is not None, is_loose)
        if phrase.clock:
            there = zone_of(phrase.clock, zone, held.date())
            hours = hours_of(phrase.clock, phrase.part, near, hint)
            if not (phrase.clock.exact or phrase.part) and phrase.clock.hour in _EITHER_HALF:
                hours.append((hours[0] + _HALF_DAY) % (2 * _HALF_DAY))
            for rank, hour in enumerate(dict.fromkeys(hours)):
                local = at_hour(held.date(), hour, there).astimezone(zone)
                is_exact = phrase.clock.exact or bool(phrase.clock.minute)
                yield _Named(local.time(), heard, role, not rank, place, is_exact)
    text = folded(heard.cited.text[:READ_CHARS])
    mentions = find_mentions(text)
    for shift in (mention.value for mention in mentions):
        if isinstance(shift, Amount) and shift.use == "shift" and not shift.months:
            for rank, sign in enumerate(shift.signs):
                moved = held + sign * timedelta(shift.days, minutes=shift.minutes)
                yield _Named(moved.date() if shift.days else moved.time(), heard, "shift", not rank)
    for name, weeks in (("week_after", 1), ("week_before", -1)):
        if lexicon.pattern(f"suggest.{name}").search(text):
            yield _Named(held.date() + timedelta(weeks=weeks), heard, "shift")
    # The grammar takes a bare figure for an hour only beside certain words.
    taken = [*((m.begin, m.end) for m in mentions), *find_addresses(heard.cited.text[:READ_CHARS])]
    for figure in _FIGURE.finditer(text):
        if not any(begin <= figure.start() < end for begin, end in taken):
            clock = TimeOfDay(int(figure[1]), int(figure[2] or 0))
            hour = hours_of(clock, "", near, hint)[0]
            yield _Named(at_hour(held.date(), hour, zone).time(), heard, "figure")


_Read = tuple[Reading, Sequence[Heard]]


def _strict_readings(
    talk: Sequence[Heard], one: Occurrence, zone: ZoneInfo
) -> list[tuple[_Read, tuple[str, float]]]:
    """What the evidence check reads in each weighty message, and in the main thread's together."""
    top = max(heard.weight for heard in talk)
    weighty = [heard for heard in talk if heard.weight >= top * _WEIGHTY]
    main = [heard for heard in weighty if "main_thread" in heard.cues]
    parts = [([heard], ("read_alone", heard.weight)) for heard in weighty]
    parts += [(main, ("read_together", top))]
    parts += [([heard for heard in main if "lead" in heard.cues], ("read_in_leads", top))]
    return [
        ((reading, part), sign)
        for part, sign in parts
        for reading in read_starts([h.cited.said for h in part], Held(one.start, one.end), zone)[:1]
    ]


def _parts_of(read: _Read, known: list[_Named], zone: ZoneInfo) -> list[_Named]:
    """What only the strict reader finds: "the second one", "half past"."""
    reading, part = read
    local = to_local(reading.moment, zone)
    parts: dict[date | time, int | None] = {local.date(): reading.day_from}
    if not is_all_day(reading.moment):
        parts[local.time()] = reading.clock_from
    return [
        _Named(value, part[place], "plain")
        for value, place in parts.items()
        if place is not None
        and not any(mention.value == value and mention.heard is part[place] for mention in known)
    ]


def _values(
    named: list[_Named], held: date | time | None
) -> dict[date | time | None, list[_Named]]:
    """The plan's own and the weightiest others, each with where it is said."""
    weightiest = sorted(named, key=_telling, reverse=True)
    values = [held, *dict.fromkeys(mention.value for mention in weightiest)][: _MOST_VALUES + 1]
    return {value: [mention for mention in named if mention.value == value] for value in values}


def _is_live(named: _Named) -> bool:
    return named.role in ("target", "plain", "shift") and named.is_likeliest


def _for_value(said: list[_Named], named: list[_Named]) -> Signs:
    """The signs of one new day, or one new hour."""
    value = said[0].value
    meant = [mention for mention in said if mention.role != "refused"]
    found = [(f"time_{mention.role}", mention.heard.weight) for mention in said]
    found += [sign for mention in meant for sign in mention.heard.signs("time", _CUES)]
    weights = sorted(
        {mention.heard.cited.message: mention.heard.weight for mention in meant}.values()
    )
    found += [("time_repeated", weight) for weight in weights[-2:-1]]
    found += [("time_dated", any(mention.is_exact for mention in meant))]
    found += [("time_in_passing", all(mention.is_loose for mention in said))]
    taken_up = weights[1:] or any(
        _unsettles(mention.heard) or mention.heard.cues & {"accepted", "asks"} for mention in said
    )
    found += [("time_a_detail", not taken_up)]
    found += [("time_less_likely", not any(mention.is_likeliest for mention in said))]
    found += [("time_only_figure", all(mention.role == "figure" for mention in said))]
    found += [("time_only_refused", not meant), ("time_faint", 1 - max(weights, default=0) ** 0.5)]
    last = max(meant or said, key=lambda mention: mention.heard.cited.order)
    for rival in named:
        if type(rival.value) is type(value) and rival.value != value and _is_live(rival):
            if rival.heard.cited.order > last.heard.cited.order:
                found.append(("time_overtaken", rival.heard.weight))
            elif rival.heard is last.heard:
                found.append(("time_one_of_several", 1))
    return strongest(found)


def _for_pair(
    new: list[list[_Named]], by_day: list[_Named], by_hour: list[_Named], named: list[_Named]
) -> Signs:
    """Whether the day and the hour go together, be either of them the plan's own."""
    found: list[tuple[str, float]] = [("both_new", len(new) - 1)]
    for day, hour in product(by_day, by_hour):
        if day.heard is hour.heard and "refused" not in (day.role, hour.role):
            joined = day.phrase is not None and day.phrase == hour.phrase
            found.append(("said_together" if joined else "same_message", day.heard.weight))
    if len(new) == 2:
        meet = any(d.heard.cited.thread == h.heard.cited.thread for d, h in product(*new))
        found += [("from_two_threads", not meet)]
        found += [
            ("one_speaker", min(day.heard.weight, hour.heard.weight) ** 0.5)
            for day, hour in product(*new)
            if hour.heard.follows(day.heard) and hour.heard.cited.sender == day.heard.cited.sender
            if _is_live(day) and _is_live(hour)
        ]
    for said, other, same in ((by_day, by_hour, "same_hour"), (by_hour, by_day, "same_date")):
        if not any(said is part for part in new):
            found += [
                ("kept_is_refused", mention.heard.weight)
                for mention in said
                if mention.role == "refused"
            ]
            continue
        giver = max(said, key=_telling)
        keeps_other = len(new) == 1
        if same in giver.heard.cues:
            found.append(("keeps_the_same" if keeps_other else "alters_the_same", 1))
        if ({"same_hour", "same_date"} - {same}) & giver.heard.cues:
            found.append(("alters_the_same", 1))
        unlike = [
            mention
            for mention in named
            if type(mention.value) is not type(giver.value) and _is_live(mention)
        ]
        if not any(mention.heard is giver.heard for mention in other if mention.role != "refused"):
            found += [("leaves_its_half", 1) for mention in unlike if mention.heard is giver.heard]
        halves = [
            mention
            for mention in unlike
            if mention.heard is giver.heard and mention.phrase == giver.phrase
        ]
        if giver.phrase is not None and halves and not any(mention in other for mention in halves):
            found.append(("splits_a_phrase", 1))
        if keeps_other:
            fresh = [mention for mention in unlike if not other or mention.value != other[0].value]
            found += [("leaves_a_half", mention.heard.weight) for mention in fresh]
    return strongest(found)


def _replacing(new: list[list[_Named]], old: list[_Named]) -> float:
    """One message names the plan's own time, and moves to each new part: "3 May is now 9 May"."""
    return max(
        (
            was.heard.weight
            for was in old
            if all(
                any(mention.heard is was.heard and mention.role == "target" for mention in said)
                for said in new
            )
        ),
        default=0,
    )


def _for_distance(day: date, hour: time | None, held: datetime) -> Signs:
    days = (day - held.date()).days
    signs: Signs = {
        "days_earlier": min(max(-days - 1, 0) / 7, 1),
        "days_later": min(max(days, 0) / 21, 1),
    }
    if hour is not None and hour != held.time():
        apart = abs(hour.hour - held.hour)
        signs["hours_apart"] = min(apart / 10, 1)
        signs["odd_hour"] = apart > 2 and not _FIRST_HOUR <= hour.hour < _LAST_HOUR
        signs["odd_minute"] = hour.minute % 5 > 0
    return signs
