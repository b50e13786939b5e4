"""Writes the owner's data in open formats."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.api.assistant import shapes
from memcal_tui.archive.privacy import sender_rules
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events import Event
from memcal_tui.memory.notes import note_store as note_reading
from memcal_tui.plans.model import SERIES, Occurrence, is_all_day, to_local
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.store.visibility import PURGED, THREAD_HIDDEN
from memcal_tui.text import printable

_UNESCAPED_CONTROLS = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOTE_FIELDS = ("kind", "subject", "attribute", "value", "status")
_NOTES_KEPT = "NOT restricted AND status IN ('active', 'archived', 'superseded') ORDER BY id"
_ICS_STATUS = {"confirmed": "CONFIRMED", "tentative": "TENTATIVE"}


def as_json(home: Home) -> Iterator[bytes]:
    """Every event, with its changed occurrences and its history; every unrestricted note."""
    clock, exported = home.clock, []
    with home.db.reading():
        for event in events.select(home.db, "1 ORDER BY starts_at"):
            first, *changed = (shapes.event(clock, event, one, None) for one in _stated(event))
            for shape in (first, *changed):
                del shape["new"], shape["possible"], shape["checked"]
            changes = [
                shapes.change(clock, each) for each in change_history.of_item(home.db, event.id)
            ]
            exported.append(
                first | {"zone": event.plan.zone, "occurrences": changed, "changes": changes}
            )
        notes = [
            {"id": f"N{note.id}", "evidence_at": shapes.instant(clock, note.evidence_at)}
            | {field: getattr(note, field) for field in _NOTE_FIELDS}
            for note in note_reading.select(home.db, _NOTES_KEPT)
        ]
    yield _encoded({"events": exported, "notes": notes}, indent=2)


def as_json_lines(home: Home) -> Iterator[bytes]:
    """Outside messages, in the form that `memcal import` reads, with the rules that hide them."""
    with home.db.reading():
        for sender, rule in sorted(sender_rules.in_force(home.db).items()):
            # Shaped as the withdrawal of an unknown id, which stores nothing.
            line = {"id": f"rule:{sender}", "deleted": True, "sender": sender, "sender_rule": rule}
            yield _encoded(line)
        yield from map(_encoded, _message_lines(home))


def _message_lines(home: Home) -> Iterator[dict[str, object]]:
    for source, key, thread, name, rule, sender, address, at, text, *marks in home.db.run(
        f"""SELECT s.name, m.external_id, t.id, t.name,
            iif({THREAD_HIDDEN}, coalesce(t.rule, 'mute'), NULL),
            m.sender, m.address, m.sent_at, m.text, m.from_me, m.bulk, m.deleted, m.revises
        FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
        CROSS JOIN sources s ON s.id = m.source_id
        WHERE m.kind = 'message' AND m.hidden != {PURGED} ORDER BY m.id"""
    ):
        sent_at = shapes.instant(home.clock, at)
        line = {"id": f"{source}:{key}", "thread": f"T{thread}", "thread_name": name}
        line |= {"sender": sender, "address": address, "sent_at": sent_at, "text": text}
        line |= {"from_me": bool(marks[0]), "bulk": bool(marks[1]), "deleted": bool(marks[2])}
        line |= {"edited_at": sent_at} if marks[3] else {}
        yield line | ({"thread_rule": rule} if rule else {})


def _encoded(value: object, indent: int = -1) -> bytes:
    """JSON escapes only the first 32 controls. A terminal obeys others too."""
    text = msgspec.json.format(msgspec.json.encode(value).decode(), indent=indent)
    return _UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"


def as_ics(home: Home) -> Iterator[bytes]:
    import icalendar

    calendar = icalendar.Calendar(PRODID="-//memcal-tui//EN", VERSION="2.0")
    with home.db.reading():
        uids: dict[int, str | None] = dict(home.db.rows("SELECT id, uid FROM items"))
        born = home.db.value("SELECT min(first_began_at) FROM sources")
        chosen = events.select(home.db, "1 ORDER BY starts_at")
    for event in chosen:
        uid = uids[event.id] or f"E{event.id}-{born:.0f}@memcal-tui"
        for properties in _components(event):
            component = icalendar.Event(
                UID=uid if uid.isprintable() else uid.encode("unicode_escape").decode()
            )
            for name, value in properties:
                component.add(name, icalendar.vRecur.from_ical(value) if name == "RRULE" else value)
            calendar.add_component(component)
    calendar.add_missing_timezones()
    lines = calendar.to_ical().decode().split("\r\n")
    yield "\r\n".join(map(printable, lines)).encode()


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
