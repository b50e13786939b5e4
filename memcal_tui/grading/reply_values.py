"""Whether a reply gives the new value of a plan that had changed, or an old one.

`said` is when the reply was given, in the owner's zone.
"""

import re
from datetime import datetime
from typing import cast
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.grading.plan_changes import FieldChange
from memcal_tui.language.places import place_carrier
from memcal_tui.language.status import stated_status
from memcal_tui.language.times.candidates import agrees, from_moment
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import read_statement
from memcal_tui.language.words import words

_OFF = frozenset(("cancelled", "declined"))
_NOT_A_START = frozenset((Role.DENIED, Role.END))


def gives_new(text: str, move: FieldChange, said: datetime) -> bool:
    if move.field == "status":
        stated = _statuses(text)
        if move.new in _OFF:
            return not _OFF.isdisjoint(stated)
        return not _OFF.isdisjoint(move.olds) and "confirmed" in stated
    olds: list[str | None] = list(move.olds) or [None]
    return any(_gives(text, move, move.new, old, said, new=True) for old in olds)


def gives_old(text: str, move: FieldChange, said: datetime) -> bool:
    if move.field == "status":
        if move.new in _OFF:
            return speaks_of_time(text)
        return not (_OFF.isdisjoint(move.olds) or _OFF.isdisjoint(_statuses(text)))
    return any(_gives(text, move, old, move.new, said, new=False) for old in move.olds)


def gives_address(text: str, move: FieldChange) -> bool:
    """Whether it has the number and street of any of the plan's places."""
    places = [move.new, *move.olds] if move.field == "location" else []
    spoken = f" {' '.join(words(text))} "
    return any(
        f" {number_and_street} " in spoken
        for place in places
        for number_and_street in re.findall(r"\b\d+ [^\W\d]{3,}", " ".join(words(place or "")))
    )


def _statuses(text: str) -> set[str]:
    return {mention.status for mention in stated_status(text) if mention.wording != "absence"}


def _gives(
    text: str, move: FieldChange, value: str | None, other: str | None, said: datetime, *, new: bool
) -> bool:
    """Whether it gives a part of the value that tells it from the other."""
    if not value:
        return False
    if move.field == "location":
        # Line by line, or a later place would overtake an earlier one.
        lines = text.splitlines()
        return any(place_carrier(value, other, [line], [""]) is not None for line in lines)
    zones = {cast(ZoneInfo, said.tzinfo), ZoneInfo(move.zone)}
    return any(_gives_start(text, value, other, said, zone, new=new) for zone in zones)


def _gives_start(
    text: str, value: str, other: str | None, said: datetime, zone: ZoneInfo, *, new: bool
) -> bool:
    this, that = from_moment(value, zone), from_moment(other, zone) if other else None
    same_day = that is not None and this.day == that.day
    for member in read_statement(text, None).cast:
        # "It was Saturday" can still be an answer from old notes, but is never the new day.
        if member.role in _NOT_A_START or (new and member.role is Role.LEFT):
            continue
        phrase = replace(member.phrase, until=None, part=member.phrase.part * same_day)
        phrase = replace(phrase, day=None) if same_day else replace(phrase, clock=None)
        fits_other = that is not None and agrees(phrase, that, said, zone)
        if (phrase.day or phrase.clock) and agrees(phrase, this, said, zone) and not fits_other:
            return True
    return False
