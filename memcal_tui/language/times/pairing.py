"""Pairs the days and the hours of one message, where they stand in separate phrases."""

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.language.times.mention_values import Day
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.time_phrases import Phrase

_PAIRING_SENTENCES = 6


class Cast(Struct):
    """A phrase in its role."""

    phrase: Phrase
    role: Role
    sentence: int
    group: int
    """Shared by phrases that "or" joins."""


def paired(chosen: list[Cast], live: list[Cast], keeps_hour: bool) -> list[Phrase]:
    """The chosen phrases in order, each completed from the live ones."""
    phrases: list[Phrase] = []
    used: list[Cast] = []
    for member in chosen:
        if member.phrase.clock:
            partners = [] if member.phrase.day else _partners(member, live, chosen, wants_day=True)
            used += partners
            phrases += [_pair(one.phrase, member.phrase) for one in partners] or [member.phrase]
    for member in chosen:
        if not member.phrase.clock and member not in used:
            phrases += _completed(member, live, chosen, keeps_hour)
    whole_days = [phrase.day for phrase in phrases if phrase.part == "all"]
    kept = (one for one in phrases if one.clock or one.part == "all" or one.day not in whole_days)
    return sorted(kept, key=lambda phrase: phrase.first)


def _completed(
    member: Cast, live: list[Cast], chosen: list[Cast], keeps_hour: bool
) -> list[Phrase]:
    """Of a phrase that has no hour."""
    phrase, all_day = member.phrase, member.phrase.part == "all"
    if not phrase.day:
        if not all_day and len(chosen) > 1:
            return []
        days = _partners(member, live, chosen, wants_day=True)
        return [replace(phrase, day=one.phrase.day) for one in days] or [phrase]
    if all_day or keeps_hour:
        return [phrase]
    # "Moved to Sunday. See you Sunday at 6."
    if again := [
        one for one in live if one.phrase.clock and _is_same_day(phrase.day, one.phrase.day)
    ]:
        return [
            one.phrase if not phrase.day.is_dated else _pair(phrase, one.phrase)
            for one in again
            if one not in chosen or phrase.day.is_dated
        ]
    clocks = _partners(member, live, chosen, wants_day=False)
    return [_pair(phrase, one.phrase) for one in clocks] or [phrase]


def _is_same_day(one: Day, other: Day | None) -> bool:
    if other is None or (one.which, one.weeks, one.plus) != (other.which, other.weeks, other.plus):
        return False
    fields = [(getattr(one, name), getattr(other, name)) for name in ("weekday", "day", "ahead")]
    shared = [own == theirs for own, theirs in fields if None not in (own, theirs)]
    return (
        bool(shared)
        and all(shared)
        and (one.month == other.month or None in (one.month, other.month))
    )


def _partners(member: Cast, live: list[Cast], chosen: list[Cast], wants_day: bool) -> list[Cast]:
    """The phrases that give a phrase its missing day or clock: the nearest, and its options."""
    if wants_day:
        others = [other for other in live if other is not member and other.phrase.day]
    else:
        others = [other for other in live if _lends_clock(other, member, chosen)]
    if not others:
        return []
    nearest = min(
        others,
        key=lambda other: (
            other.group != member.group,
            other.role is not Role.TARGET,
            other.sentence != member.sentence,
            other.role is not Role.PLAIN or other not in chosen,
            (other.phrase.first > member.phrase.first) == wants_day,
            abs(other.phrase.first - member.phrase.first),
        ),
    )
    if nearest.phrase.is_whole:
        return [nearest]
    return [other for other in others if other.group == nearest.group and not other.phrase.is_whole]


def _lends_clock(other: Cast, member: Cast, chosen: list[Cast]) -> bool:
    follows = other.phrase.first > member.phrase.first
    if not other.phrase.clock or abs(other.sentence - member.sentence) > _PAIRING_SENTENCES:
        return False
    # A clock that has its own day is lent only to an option: "Friday or Saturday at 7".
    if other.group == member.group and follows:
        return True
    free = not other.phrase.day and other not in chosen and other.role is not Role.MINOR
    # One that comes before "moved to Sunday" is the old hour.
    return free and (follows or member.role is not Role.TARGET)


def _pair(dated: Phrase, timed: Phrase) -> Phrase:
    until = timed.until or (dated.until if not dated.clock else None)
    # "I have a call tomorrow morning. 3 instead?" is not 3 am.
    lent = not dated.clock and dated.part != "all"
    lent = lent and not (dated.part == "morning" and timed.clock and timed.clock.hour < 5)
    part = timed.part or (dated.part if lent else "")
    first = dated.first if not dated.clock else timed.first
    return Phrase(first, timed.after, dated.day, timed.clock, part, until)
