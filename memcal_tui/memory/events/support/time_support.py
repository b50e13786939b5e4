"""Reads a start, an end, a rule of repeating or a zone in the cited messages."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.language import lexicon
from memcal_tui.language.status import opening
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.language.times.reading import Held, Reading, read_ends, read_starts
from memcal_tui.language.times.repeats import rule_carrier
from memcal_tui.language.times.zone_names import named_zones
from memcal_tui.language.words import sentences
from memcal_tui.memory.events.field_checks import rule_that_follows
from memcal_tui.memory.events.support.event_case import EventCase, PastValue, as_said
from memcal_tui.memory.events.support.status_support import is_one_guest_of_several
from memcal_tui.memory.evidence.asides import after_aside
from memcal_tui.memory.evidence.cited import Carrier, Cited, Unread
from memcal_tui.plans import wording
from memcal_tui.plans.model import SERIES, is_all_day, shifted_end, to_local
from memcal_tui.plans.recurrence import nearest
from memcal_tui.text import folded

_READINGS_NAMED = 3


def read_start(case: EventCase, start: str) -> Carrier | Unread:
    past = case.past_values("start")
    read: list[str] = []
    for cited, held in _views(_with_arrivals_as_starts(_without_guests_affairs(case)), past):
        for reading in read_starts(as_said(cited), held, case.zone):
            if _gives(case, reading.moment, start):
                return _start_carrier(case, start, reading, cited, past)
            read.append(reading.moment)
    return _unread(case, "start", read)


def read_end(case: EventCase, end: str | None) -> Carrier | Unread:
    start, held_start = case.start, case.current("start")
    one_day = (
        end
        and is_all_day(end)
        and (to_local(end, case.zone) - to_local(start, case.zone) <= timedelta(days=1))
    )
    usual = shifted_end(held_start, case.current("end"), start) if held_start else None
    read: list[str] = []
    for cited, held in _views(
        _without_guests_affairs(case), case.past_values("start"), case.past_values("end")
    ):
        for reading in read_ends(as_said(cited), held, start, case.zone):
            if carriers := _carriers(reading, cited):
                if reading.moment == end:
                    return Carrier(carriers[-1], firm=True)
                read.append(reading.moment)
    # A plan that keeps its length needs no words for its end.
    if start != held_start and (end == usual or (one_day and not usual)):
        return read_start(case, start)
    return _unread(case, "end", read)


def read_recurrence(case: EventCase, rule: str | None) -> Carrier | Unread:
    start = case.start
    if case.event and rule and rule == rule_that_follows(case.event.plan, start):
        return read_start(case, start)
    said = as_said([_without_own_habits(case, message) for message in case.cited])
    zones = [case.zone]
    if rule and "BY" not in rule:
        # "Every Sunday at 2 am UTC" is on Saturdays in New York. The start then gives the day.
        zones += [ZoneInfo(name) for one in said for name in named_zones(one.text)]
    for zone in zones:
        if (index := rule_carrier(rule, said, start, case.current("recurrence"), zone)) is not None:
            return Carrier(case.cited[index])
    return Unread("the cited messages do not say that it repeats in this way")


def read_zone(case: EventCase, zone: str) -> Carrier | Unread:
    """A zone moves every reading, so it must be the owner's or one that the messages point to."""
    start = case.start
    for message in reversed(case.cited):
        named = named_zones(f"{_placing(case, message)}\n{message.setting}")
        if any(_same_clocks(ZoneInfo(zone), ZoneInfo(other), start) for other in named):
            return Carrier(message)
    had_none = case.current("zone") in (None, "UTC")
    if had_none and case.cited and _same_clocks(ZoneInfo(zone), case.clock.zone, start):
        return Carrier(case.cited[0])
    return Unread(f"the cited messages name no place or zone that keeps the time of {zone}")


def implied_zone(case: EventCase, start: str, offset: timedelta | None) -> str | None:
    """For a new plan: the named zone in which alone the start reads, as "7:30 in London" does."""
    if is_all_day(start) or isinstance(read_start(case, start), Carrier):
        return None
    said = as_said(case.cited)
    for message in reversed(case.cited):
        for name in named_zones(f"{message.text}\n{message.setting}"):
            zone = ZoneInfo(name)
            if to_local(start, zone).utcoffset() == offset and any(
                reading.moment == start for reading in read_starts(said, None, zone)
            ):
                return name
    return None


def other_starts(case: EventCase, message: Cited) -> list[str]:
    """The starts that one message gives by itself, against the present plan."""
    held = _held(case, case.past_values("start"))
    return [reading.moment for reading in read_starts(as_said([message]), held, case.zone)]


def _without_guests_affairs(case: EventCase) -> EventCase:
    """One guest's "I'll be there at 9" moves nothing for the others."""

    def of_the_plan(message: Cited) -> Cited:
        own = lexicon.pattern("status.own_affairs")
        if not (case.event and own.search(folded(message.text))):
            return message
        if not is_one_guest_of_several(case, message):
            return message
        kept = (
            after_aside(sentence) if own.match(opening(folded(sentence))) else sentence
            for sentence in sentences(message.text)
        )
        return replace(message, text="".join(kept))

    return case.citing([of_the_plan(message) for message in case.cited])


def _with_arrivals_as_starts(case: EventCase) -> EventCase:
    """A plan to fetch someone starts when they arrive. To any other, an arrival is a detail."""
    if not lexicon.pattern("status.fetches").search(folded(case.current("title") or "")):
        return case
    arrives = re.compile(lexicon.alternatives("status.arrives"), re.IGNORECASE)
    return case.citing(
        [replace(message, text=arrives.sub("starts at", message.text)) for message in case.cited]
    )


def _without_own_habits(case: EventCase, message: Cited) -> Cited:
    """Someone else's "I go to the gym every day" makes no plan repeat."""
    if case.event is None or case.event.plan.recurrence or message.from_owner:
        return message
    kept = (
        sentence
        for sentence in sentences(message.text)
        if not lexicon.pattern("status.speaker").match(opening(folded(sentence)))
        or lexicon.pattern("status.pronouns").search(folded(sentence))
        or case.is_named_in(sentence)
    )
    return replace(message, text="".join(kept))


def _placing(case: EventCase, message: Cited) -> str:
    """The sentences in which a city can be the plan's, and not just one that came up."""
    if case.event is None or "location" in case.given:
        return message.text
    return "".join(
        sentence
        for sentence in sentences(message.text)
        if lexicon.pattern("status.zone_words").search(folded(sentence))
        or case.is_named_in(sentence)
        or lexicon.pattern("status.pronouns").search(folded(sentence))
        or (speaks_of_time(sentence) and "start" in case.given)
    )


def _views(
    case: EventCase, starts: list[PastValue], ends: Sequence[PastValue] = ()
) -> Iterator[tuple[Sequence[Cited], Held | None]]:
    """Messages with the plan as it stood before them, so that "an hour later" counts only once."""
    if not starts:
        yield case.cited, None
        return
    standing = max(entry.order for entry in (*starts[-1:], *ends[-1:]))
    newer = [message for message in case.cited if message.order > standing]
    if newer:
        yield newer, _held(case, starts)
        if case.event and case.event.plan.recurrence and case.scope == SERIES:
            coming = nearest(case.event.plan, newer[0].said_at, case.zone)
            yield newer, Held(coming.start, coming.end)
    if len(newer) < len(case.cited):
        first = case.cited[0]
        before = [entry for entry in starts if entry.order < first.order]
        is_origin = not before and any(starts[0].order == message.order for message in case.cited)
        yield case.cited, None if is_origin else _held(case, before or starts[:1], ends, first)


def _held(
    case: EventCase,
    starts: list[PastValue],
    ends: Sequence[PastValue] = (),
    before: Cited | None = None,
) -> Held | None:
    if not starts:
        return None
    start = starts[-1].value
    end = shifted_end(case.current("start"), case.current("end"), start)
    if before and ends and ends[-1].order >= before.order:
        end = next((entry.value for entry in reversed(ends) if entry.order < before.order), None)
    earlier = dict.fromkeys(entry.value for entry in starts if entry.value != start)
    return Held(start, end, tuple(earlier))


def _gives(case: EventCase, reading: str, start: str) -> bool:
    """A weekly series may keep its first week while "Thursdays at 7" is read as the next one."""
    plan = case.event.plan if case.event else None
    if reading == start or not (plan and case.scope == SERIES and plan.recurrence):
        return reading == start
    read, given, first = (to_local(moment, case.zone) for moment in (reading, start, plan.start))
    same_slot = (read.weekday(), read.time()) == (given.weekday(), given.time())
    has_begun = first.timestamp() < case.cited[-1].said_at and given <= read
    in_first_week = abs((given.date() - first.date()).days) < 7
    return "FREQ=WEEKLY" in plan.recurrence and same_slot and has_begun and in_first_week


def _start_carrier(
    case: EventCase, start: str, reading: Reading, cited: Sequence[Cited], past: list[PastValue]
) -> Carrier:
    """The newest message that gives a changed part, unless newer evidence has changed another."""
    sources = {"day": reading.day_from, "clock": reading.clock_from}
    changed = _changed_parts(start, case.current("start"), case.zone)
    carriers = sorted({sources[part] or 0 for part in changed})
    oldest, newest = cited[carriers[0]], cited[carriers[-1]]
    firm = all(sources[part] is not None for part in _parts(start))
    if not past or oldest.order >= past[-1].order:
        return Carrier(newest, firm)
    return Carrier(_silent_since(case, oldest, changed, past) or oldest, firm)


def _silent_since(
    case: EventCase, carrier: Cited, changed: set[str], past: list[PastValue]
) -> Cited | None:
    """After "make it 9" and then "Sunday instead", the hour is no older news than the day.

    So a start takes the time of the message behind the present one, if all that came since is
    cited and left alone the part that now changes.
    """
    by_id = {message.message: message for message in case.cited}
    for before, entry in zip([None, *past], past, strict=False):
        if entry.order > carrier.order:
            moved = _changed_parts(entry.value, before.value if before else None, case.zone)
            if entry.message not in by_id or changed & moved:
                return None
    return by_id[past[-1].message]


def _changed_parts(moment: str, current: str | None, zone: ZoneInfo) -> set[str]:
    """Of `day` and `clock`. All that the moment has, if it is new or the same."""
    whole = _parts(moment)
    if current is None:
        return whole
    new, old = to_local(moment, zone), to_local(current, zone)
    same = {"day": old.date() == new.date(), "clock": old.time() == new.time()}
    return {part for part in whole if not same[part]} or whole


def _parts(moment: str) -> set[str]:
    return {"day"} if is_all_day(moment) else {"day", "clock"}


def _carriers(reading: Reading, cited: Sequence[Cited]) -> list[Cited]:
    indexes = {index for index in (reading.day_from, reading.clock_from) if index is not None}
    return [cited[index] for index in sorted(indexes)]


def _same_clocks(zone: ZoneInfo, other: ZoneInfo, moment: str) -> bool:
    return to_local(moment, zone).utcoffset() == to_local(moment, other).utcoffset()


def _unread(case: EventCase, field: str, read: list[str]) -> Unread:
    if not read:
        return Unread(f"no {field} can be read in the cited messages")
    clock = case.clock
    worded = (
        wording.when(moment, None, clock.zone, clock.today().year, case.zone.key)
        for moment in list(dict.fromkeys(read))[:_READINGS_NAMED]
    )
    return Unread(f"the cited messages give the {field} as {' or '.join(worded)}")
