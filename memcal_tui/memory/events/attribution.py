"""Finds the cited message that gives a value of an event, with the reader of its field."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from memcal_tui.memory.events.support import (
    entry_support,
    people_support,
    place_support,
    plan_meant,
    series_reach,
    status_support,
    take_back,
    time_support,
    title_support,
)
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.cited import Carrier, Unread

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


def read(case: EventCase, field: str, value: Any) -> Carrier | Unread:
    if not case.cited:
        return Unread(f"the cited messages do not give this {field}")
    if case.event is None and field == "title":
        return Carrier(case.cited[0])
    found = (
        entry_support.carrying(case, field, value)
        or take_back.restoring(case, field, value)
        or _read_in_words(case, field, value)
    )
    if isinstance(found, Unread):
        return found
    return (
        series_reach.too_wide(case, field, found)
        or series_reach.other_date(case, field, found)
        or found
    )


def _read_in_words(case: EventCase, field: str, value: Any) -> Carrier | Unread:
    found = _READERS[field](case, value)
    if isinstance(found, Unread) or field not in ("start", "end", "location"):
        return found
    if case.draft.writer == "owner" or not value or value == case.current(field):
        return found
    return plan_meant.doubt_time_or_place(case, found.cited, value) or found


def why_not(case: EventCase, field: str, value: Any) -> str | None:
    """Names what was left out of the reading, but only if the value would have passed with it."""
    if not any(message.doubt or message.other_item for message in case.cited):
        return None
    whole = [replace(message, text=message.whole_text) for message in case.cited]
    found = read(case.citing(whole), field, value)
    if isinstance(found, Unread):
        return next((message.doubt for message in case.cited if message.untied), None)
    source = found.cited
    other = source.other_item and f"that part of M{source.message} is about {source.other_item}"
    return source.doubt or other or None
