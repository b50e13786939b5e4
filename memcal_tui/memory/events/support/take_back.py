"""A message that takes a change back is new evidence for the earlier value."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from memcal_tui.archive import messages
from memcal_tui.archive.people import identity
from memcal_tui.language import lexicon, places
from memcal_tui.language.status import take_back
from memcal_tui.language.words import common_words, words
from memcal_tui.memory.events.support import time_support
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.cited import Carrier, Cited
from memcal_tui.text import folded

_EARLIER_MESSAGES = 50


def restoring(case: EventCase, field: str, value: Any) -> Carrier | None:
    if not any(take_back(message.text) for message in case.cited):
        return None
    past = case.past_values(field)
    earlier = [entry.value for entry in past if entry.value != past[-1].value]
    if not earlier:
        return None
    newer = (message for message in reversed(case.cited) if message.order > past[-1].order)
    last_change = [past[-1].message]
    for message in newer:
        if _gives_another(case, field, value, message):
            return None
        kind = take_back(message.text)
        if kind is None or (
            kind == "retracts" and not _retracts_change(case, message, last_change)
        ):
            continue
        meant = earlier[0] if kind == "to first" else earlier[-1]
        return Carrier(message) if _is_same(field, value, meant) else None
    return None


def without_false_alarms(case: EventCase) -> EventCase:
    """Drops the words of taking back that cannot mean the time, before times are read."""
    if not any(take_back(message.text) for message in case.cited):
        return case
    changes = {message.message for message in case.cited}
    changes.update(entry.message for entry in case.past_values("start")[-1:])
    cited = []
    for message in case.cited:
        plain, kind = folded(message.text), take_back(message.text)
        idle = kind == "retracts" and not _retracts_change(case, message, changes)
        if idle or (kind and _only_of(plain, "place", "time")):
            for name in ("back_to_first", "back_to_before", "retracts"):
                plain = lexicon.pattern(f"status.{name}").sub(" ", plain)
            message = replace(message, text=plain)
        cited.append(message)
    return case.citing(cited)


def _is_same(field: str, value: Any, meant: Any) -> bool:
    if field == "location" and value and meant:
        return places.distinctive_terms(value) == places.distinctive_terms(meant)
    return bool(value == meant)


def _gives_another(case: EventCase, field: str, value: Any, message: Cited) -> bool:
    """ "Scratch that, Monday" restores no Saturday, and "the original time" no place."""
    plain = folded(message.text)
    if field == "start":
        starts = time_support.other_starts(case, message)
        return (bool(starts) and value not in starts) or _only_of(plain, "place", "time")
    if field == "location":
        offered = places.offered_places(message.text, message.sender, value)
        return bool(offered) or _only_of(plain, "time", "place")
    return field != "end" and (_only_of(plain, "time", "plan") or _only_of(plain, "place", "plan"))


def _only_of(plain: str, part: str, other: str) -> bool:
    said = [lexicon.pattern(f"status.earlier_{name}").search(plain) for name in (part, other)]
    return bool(said[0] and not said[1])


def _retracts_change(case: EventCase, message: Cited, changes: Collection[int]) -> bool:
    """ "Never mind" counts only from whoever made the change, when it can mean nothing else."""
    if case.is_named_in(message.text):
        return True
    rest = words(lexicon.pattern("status.retracts").sub(" ", folded(message.text)))
    if not set(rest) <= common_words() | lexicon.entries("status.apologies"):
        return False
    earlier = messages.latest_in_thread(
        case.db,
        message.thread,
        _EARLIER_MESSAGES + 1,
        until=message.said_at,
        by_people=True,
        hidden_too=True,
    )
    rows = messages.by_ids(case.db, earlier, hidden_too=True, chars=0)
    author = identity(message.sender)
    own = (row.id for row in rows if row.id != message.message and identity(row.sender) == author)
    return next(own, None) in changes
