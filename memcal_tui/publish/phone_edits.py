"""Turns what the owner did to a published entry into their correction.

An entry carries marks: a short digest of each value as it was sent. Comparing them with the entry
shows which fields the owner changed, also after a crash or a restore has lost our own record.
"""

from collections import defaultdict
from contextlib import suppress

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.calendar.own_calendar import own_entry
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.plans.model import SERIES, Fields, Plan
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.publish.selection import Subject
from memcal_tui.publish.vevents import digest
from memcal_tui.sources.calendar.calendar_reader import CalendarReader
from memcal_tui.sources.files.content_lines import OWN_PROPERTY, components
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Entry

_OF_OCCURRENCE = ("title", "start", "end", "location", "status", "free")
_OF_SERIES = (*_OF_OCCURRENCE, "recurrence", "zone")
_EDITED = "edited in the published calendar"
_DELETED = "you deleted it from the published calendar"


def read_entry(home: Home, text: str) -> Entry | None:
    """Raises `SourceError` if the text is no calendar."""
    options = ReadOptions(home.clock.zone, home.clock.now(), frozenset())
    reader = CalendarReader(text, options, "A published entry", own_too=True)
    entries = (message.entries[0] for message in reader.messages())
    return next((entry for entry in entries if not entry.partial), None)


def marks_of(plan: Plan) -> str:
    values = {(SERIES, field): getattr(plan, field) for field in _OF_SERIES}
    for key, fields in plan.overrides.items():
        values |= {(key, field): fields[field] for field in _OF_OCCURRENCE if field in fields}
    return " ".join(_mark(*place, value) for place, value in values.items())


def _mark(key: str, field: str, value: object) -> str:
    return f"{key}/{field}/{digest(value)[:8]}"


def marks_in(text: str) -> str:
    """Empty if a server or phone has dropped them."""
    return max((component.text(OWN_PROPERTY) for _, component in components(text)), default="")


def take_edit(home: Home, subject: Subject, entry: Entry, sent_marks: str) -> bool:
    """Says whether a value differs from what was sent. Raises `Refusal` for one that is no use."""
    edited, sent = entry.plan, set(sent_marks.split())
    changed: dict[str, set[str]] = defaultdict(set)
    for mark in sent ^ set(marks_of(edited).split()):
        key, _, rest = mark.partition("/")
        if (field := rest.partition("/")[0]) in (_OF_OCCURRENCE if key else _OF_SERIES):
            changed[key].add(field)
    event_id, only_key = subject
    with home.db.writing():
        event = events.load(home.db, event_id)
        for key, fields in changed.items():
            fields -= _overtaken(event, only_key or key, key, sent, entry.modified_at)
        if values := _series_values(edited, changed.get(SERIES, set()), only_key):
            write(home, _by_owner(event_id, only_key, values, _EDITED))
        for key in [] if only_key else sorted(changed.keys() - {SERIES}):
            if changed[key]:
                _take_occurrence(home, event_id, edited, key, changed[key])
    return bool(changed)


def take_deletion(home: Home, subject: Subject) -> None:
    """It may be off, or only have moved to another calendar, so cancelling it is proposed.

    A correction's entry is deleted once the owner has mended their own, which says nothing.
    """
    event = events.find(home.db, subject[0])
    if event and not event.has_lapsed(home.clock.now()) and not own_entry(home.db, event):
        request = _by_owner(*subject, {"status": "cancelled"}, _DELETED)
        request.only_propose = True
        write(home, request)


def _overtaken(
    event: Event, scope: str, key: str, sent: set[str], edited_at: float | None
) -> set[str]:
    """The fields that have changed here too, on evidence newer than the edit."""
    one = occurrence(event.plan, scope)
    fields = {
        field
        for field, stamp in event.stamps.get(scope, {}).items()
        if edited_at and stamp.at > edited_at and field in _OF_OCCURRENCE
        if _mark(key, field, getattr(one, field, None)) not in sent
    }
    return set(_with_end(fields))


def _series_values(edited: Plan, fields: set[str], only_key: str) -> Fields:
    values = {field: getattr(edited, field) for field in _with_end(fields)}
    if only_key or edited.zone == "UTC":
        # Some phones write every time in UTC.
        values.pop("zone", None)
    if "start" in values and edited.recurrence:
        values["recurrence"] = edited.recurrence
    return values


def _take_occurrence(home: Home, event_id: int, edited: Plan, key: str, fields: set[str]) -> None:
    one, held = occurrence(edited, key), occurrence(events.load(home.db, event_id).plan, key)
    if one is None or one.status == "cancelled":
        values: Fields = {"status": "cancelled"}
    else:
        values = {field: getattr(one, field) for field in _with_end(fields)}
    request = _by_owner(event_id, key, values, _EDITED)
    request.extra = held is None and "start" in values
    # Moving a series on the phone also drops exceptions, of dates that it no longer has.
    with suppress(Refusal):
        write(home, request)


def _with_end(fields: set[str]) -> list[str]:
    """An end that stayed put while its start moved is a correction too."""
    return sorted(fields | {"end"} if "start" in fields else fields)


def _by_owner(event_id: int, key: str, values: Fields, reason: str) -> Write:
    return Write(writer="owner", event=event_id, occurrence=key, values=values, reason=reason)
