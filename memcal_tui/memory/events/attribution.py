"""Makes a claim of each value in a write, dated by the message that carries it."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from memcal_tui.memory.events.support import (
    entry_support,
    people_support,
    place_support,
    series_reach,
    status_support,
    take_back,
    time_support,
    title_support,
)
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.asides import without_asides
from memcal_tui.memory.evidence.cited import Carrier, Unread
from memcal_tui.memory.items.item_drafts import UNCARRIED, Claim
from memcal_tui.plans.recurrence import occurrence

_READERS: dict[str, Callable[[EventCase, Any], Carrier | Unread]] = {
    "title": title_support.read_title,
    "start": lambda case, start: time_support.read_start(
        take_back.without_false_alarms(case), start
    ),
    "end": time_support.read_end,
    "location": place_support.read_location,
    "people": people_support.read_people,
    "status": status_support.read_status,
    "recurrence": time_support.read_recurrence,
    "zone": time_support.read_zone,
}
_FOLLOW = {"start": ("end", "recurrence", "zone"), "zone": ("start", "end", "recurrence")}
"""A doubt about one field holds back those that mean nothing without it."""


def attribute(case: EventCase) -> dict[str, str]:
    """Fills `case.draft.claims`. Returns the fields that can only be proposed, with the reasons."""
    draft, doubts = case.draft, {}
    sound = case.citing(without_asides([message for message in case.cited if not message.doubt]))
    for field, value in case.given.items():
        scope = case.scope_of(field)
        claim = Claim(scope, field, value, 0, UNCARRIED, _beside(case, field), firm=False)
        found = _read(sound, field, value)
        if isinstance(found, Carrier):
            source = found.cited
            claim = replace(claim, evidence_at=source.at, message=source.message, firm=found.firm)
        elif draft.writer != "owner":
            if value == case.current(field):
                continue
            doubts[field] = _why_not(case, field, value) or found.reason
            claim = replace(claim, evidence_at=case.cited[-1].at, message=case.cited[-1].message)
        draft.claims.append(claim)
    return _with_dependents(case, doubts)


def _read(case: EventCase, field: str, value: Any) -> Carrier | Unread:
    if not case.cited:
        return Unread(f"the cited messages do not give this {field}")
    if case.event is None and field == "title":
        return Carrier(case.cited[0])
    found = (
        entry_support.carrying(case, field, value)
        or take_back.restoring(case, field, value)
        or _READERS[field](case, value)
    )
    if isinstance(found, Unread):
        return found
    return (
        series_reach.too_wide(case, field, found)
        or series_reach.other_date(case, field, found)
        or found
    )


def _why_not(case: EventCase, field: str, value: Any) -> str | None:
    """Names what was left out of the reading, but only if the value would have passed with it."""
    if not any(message.doubt or message.other_item for message in case.cited):
        return None
    whole = [replace(message, text=message.whole_text) for message in case.cited]
    found = _read(case.citing(whole), field, value)
    if isinstance(found, Unread):
        return next((message.doubt for message in case.cited if message.untied), None)
    source = found.cited
    other = source.other_item and f"that part of M{source.message} is about {source.other_item}"
    return source.doubt or other or None


def _with_dependents(case: EventCase, doubts: dict[str, str]) -> dict[str, str]:
    # A weekly rule names the start's weekday, so on an existing series neither goes alone.
    follow = _FOLLOW | ({"recurrence": ("start", "end")} if case.event else {})
    claimed = {claim.field for claim in case.draft.claims}
    return {
        dependent: reason
        for field, reason in doubts.items()
        for dependent in follow.get(field, ())
        if dependent in claimed
    } | doubts


def _beside(case: EventCase, field: str) -> str | None:
    if field == "end":
        return str(case.given.get("start") or case.current("start"))
    if field == "start" and case.scope and case.event:
        usual = occurrence(replace(case.event.plan, overrides={}), case.scope)
        return usual.start if usual else None
    return None
