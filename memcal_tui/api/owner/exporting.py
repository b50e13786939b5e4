"""Writes the owner's data in open formats."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.api.assistant import loose_end_reads, shapes
from memcal_tui.api.assistant.operation import Json
from memcal_tui.api.json_text import encoded
from memcal_tui.api.owner.lasting_copy import lasting
from memcal_tui.archive import message_export, source_rows, thread_rows
from memcal_tui.archive.ingest.thread_keys import spelled_out
from memcal_tui.archive.privacy import sender_rules
from memcal_tui.home import Home
from memcal_tui.memory import loose_ends, memory_export
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events import Event
from memcal_tui.plans.model import SERIES, Occurrence, Plan, is_all_day, to_local
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.text import printable

if TYPE_CHECKING:
    from icalendar import Component

_NOTE_FIELDS = ("kind", "subject", "attribute", "value", "status")
_THREADS_CACHED = 10_000
_ICS_STATUS = {"confirmed": "CONFIRMED", "tentative": "TENTATIVE"}
_TASK_STATUS = {"open": "NEEDS-ACTION", "done": "COMPLETED", "dropped": "CANCELLED"}


def as_json(home: Home) -> Iterator[bytes]:
    """Every event, with its changed occurrences and its history; loose ends; unrestricted notes."""
    with lasting(home) as home:
        yield b"{\n"
        yield from _json_list("events", _event_shapes(home), b",")
        yield from _json_list("loose_ends", _loose_end_shapes(home), b",")
        yield from _json_list("notes", _note_shapes(home), b"")
        yield b"}\n"


def _json_list(name: str, members: Iterator[Json], comma: bytes) -> Iterator[bytes]:
    """One key of the outer object, indented as if the whole had been encoded at once."""
    yield f'  "{name}": ['.encode()
    separator = b""
    for member in members:
        yield separator + (b"\n" + encoded(member, indent=2).rstrip()).replace(b"\n", b"\n    ")
        separator = b","
    yield (b"\n  ]" if separator else b"]") + comma + b"\n"


def _event_shapes(home: Home) -> Iterator[Json]:
    clock = home.clock.stopped()
    for event, _ in memory_export.events_by_start(home.db):
        first, *changed = (shapes.event(clock, event, one, None) for one in _stated(event))
        for shape in (first, *changed):
            del shape["new"], shape["possible"], shape["checked"]
        yield first | {"occurrences": changed, "changes": _history(home, event.id)}


def _loose_end_shapes(home: Home) -> Iterator[Json]:
    for end in loose_ends.every(home.db):
        shape = loose_end_reads.shape(home.clock, end, None)
        del shape["new"], shape["possible"], shape["checked"], shape["leads"]
        yield shape | {"changes": _history(home, end.id)}


def _note_shapes(home: Home) -> Iterator[Json]:
    for note in memory_export.unrestricted_notes(home.db):
        shape = {"id": f"N{note.id}", "evidence_at": shapes.instant(home.clock, note.evidence_at)}
        yield shape | {field: getattr(note, field) for field in _NOTE_FIELDS}


def _history(home: Home, item_id: int) -> list[Json]:
    clock = home.clock.stopped()
    return [shapes.change(clock, entry) for entry in change_history.of_item(home.db, item_id)]


def as_json_lines(home: Home) -> Iterator[bytes]:
    """Outside messages, in the form that `memcal import` reads, with the rules that hide them."""
    with lasting(home) as home:
        for sender, rule in sorted(sender_rules.in_force(home.db).items()):
            # Shaped as the withdrawal of an unknown id, which stores nothing.
            line = {"id": f"rule:{sender}", "deleted": True, "sender": sender, "sender_rule": rule}
            yield encoded(line)
        yield from map(encoded, _message_lines(home))


def _message_lines(home: Home) -> Iterator[dict[str, object]]:
    thread_of = lru_cache(_THREADS_CACHED)(partial(thread_rows.get, home.db))
    clock = home.clock.stopped()
    for message in message_export.outside_messages(home.db):
        thread = thread_of(message.thread_id)
        assert thread
        sent_at = shapes.instant(clock, message.sent_at)
        line: dict[str, object] = {
            "id": f"{thread.source}:{message.external_id}",
            "thread": f"T{thread.id}",
            "thread_name": thread.name,
            "sender": message.sender,
            "address": message.address,
            "sent_at": sent_at,
            "text": message.text,
            "from_me": message.from_me,
            "bulk": message.bulk,
            "deleted": message.deleted,
        }
        if message.revises:
            line["edited_at"] = sent_at
        if thread.hidden:
            line["thread_rule"] = thread.rule or "mute"
        yield line


def as_ics(home: Home) -> Iterator[bytes]:
    yield b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//memcal-tui//EN\r\n"
    with home.db.reading():
        for component in _calendar_parts(home):
            lines = component.to_ical().decode().split("\r\n")
            yield "\r\n".join(map(printable, lines)).encode()
    yield b"END:VCALENDAR\r\n"


def _calendar_parts(home: Home) -> Iterator["Component"]:
    import icalendar

    # Some programs need a zone's definition before its first use.
    zones = {
        event.plan.zone
        for event, _ in memory_export.events_by_start(home.db)
        if _has_a_time(event.plan)
    }
    for zone in sorted(zones - {"UTC"}):
        yield icalendar.Timezone.from_tzid(zone)
    born = source_rows.first_began_at(home.db)
    for end in loose_ends.every(home.db):
        task = icalendar.Todo(UID=f"L{end.id}-{born:.0f}@memcal-tui")
        for name, value in _task_properties(end):
            task.add(name, value)
        yield task
    for event, uid in memory_export.events_by_start(home.db):
        for properties in _components(event):
            component = icalendar.Event(
                UID=spelled_out(uid or f"E{event.id}-{born:.0f}@memcal-tui")
            )
            for name, value in properties:
                component.add(name, icalendar.vRecur.from_ical(value) if name == "RRULE" else value)
            yield component


def _has_a_time(plan: Plan) -> bool:
    moved = (fields["start"] for fields in plan.overrides.values() if "start" in fields)
    return not all(map(is_all_day, (plan.start, *moved)))


def _task_properties(end: loose_ends.LooseEnd) -> list[tuple[str, Any]]:
    matter, newest = end.plan, max(stamp.at for stamp in end.stamps[SERIES].values())
    due = matter.due and to_local(matter.due, UTC)
    properties = [
        ("DTSTAMP", datetime.fromtimestamp(newest, UTC)),
        ("SEQUENCE", end.version),
        ("SUMMARY", matter.title),
        ("DUE", due.date() if due and is_all_day(matter.due or "") else due),
        ("STATUS", _TASK_STATUS[matter.status]),
        ("CATEGORIES", [matter.kind]),
        ("CONTACT", matter.who),
    ]
    return [(name, value) for name, value in properties if value]


def _stated(event: Event) -> list[Occurrence]:
    """The series itself, then each occurrence that differs from it."""
    found = (occurrence(event.plan, key) for key in (SERIES, *event.plan.overrides))
    return [one for one in found if one]


def _components(event: Event) -> list[list[tuple[str, Any]]]:
    plan, zone = event.plan, ZoneInfo(event.plan.zone)
    bare = msgspec.structs.replace(plan, overrides={})
    newest = max(stamp.at for scope in event.stamps.values() for stamp in scope.values())

    def moment(stored: str) -> date | datetime:
        return date.fromisoformat(stored) if is_all_day(stored) else to_local(stored, zone)

    components: list[list[tuple[str, Any]]] = []
    for one in _stated(event):
        properties: list[tuple[str, Any]] = [
            ("DTSTAMP", datetime.fromtimestamp(newest, UTC)),
            ("SEQUENCE", event.version),
            ("SUMMARY", one.title),
            ("DTSTART", moment(one.start)),
            ("DTEND", one.end != one.start and one.end and moment(one.end)),
            ("LOCATION", one.location),
            ("STATUS", _ICS_STATUS.get(one.status, "CANCELLED")),
            ("DESCRIPTION", one.people and f"With {', '.join(one.people)}"),
            ("RRULE", one.key == SERIES and plan.recurrence),
        ]
        if one.key != SERIES:
            slot = occurrence(bare, one.key)
            properties.append(("RECURRENCE-ID", moment((slot or one).start)))
            if slot is None:
                components[0].append(("RDATE", [moment(one.start)]))
        components.append([(name, value) for name, value in properties if value])
    return components
