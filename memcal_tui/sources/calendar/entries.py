"""iCalendar data as entries, one for each UID, and as the messages that carry them."""

from collections.abc import Iterator
from hashlib import sha256
from zoneinfo import ZoneInfo

from msgspec import Struct

from memcal_tui.errors import Refusal, SourceError
from memcal_tui.sources.calendar.description import describe
from memcal_tui.sources.calendar.series import changes_following, partial_plan, whole_plan
from memcal_tui.sources.calendar.vevent import UNTITLED, EventReader, modified_at
from memcal_tui.sources.formats.components import Component, components
from memcal_tui.sources.formats.options import BATCH_MESSAGES, ReadOptions
from memcal_tui.sources.records import Batch, Entry, Message
from memcal_tui.text import one_line

__all__ = ["Reading", "describe", "parse_entries", "read_calendar", "withdrawal"]

# These speak about an entry, often with a guest's own times, and are not the entry (RFC 5546).
_ANSWERS = frozenset({"REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH"})

_Event = tuple[EventReader, Component]


class Reading(Struct):
    messages: list[Message] = []
    problems: list[str] = []
    uids: set[str] = set()
    """Every entry that is there, whether or not it could be read."""
    complete: bool = True

    def batches(self, set_aside: list[str]) -> Iterator[Batch]:
        total = len(self.messages)
        for at in range(0, total or 1, BATCH_MESSAGES):
            part = self.messages[at : at + BATCH_MESSAGES]
            progress = (at + len(part), total) if total > BATCH_MESSAGES else None
            yield Batch(part, set_aside=[] if at else set_aside, progress=progress)


def parse_entries(data: bytes | str, options: ReadOptions) -> tuple[list[Entry], list[str]]:
    """The entries that can be read, and why each of the others cannot. Never raises."""
    try:
        reading = read_calendar(data, options, "The attachment")
    except SourceError as error:
        return [], [str(error)]
    return [message.entries[0] for message in reading.messages], reading.problems


def read_calendar(data: bytes | str, options: ReadOptions, what: str) -> Reading:
    """Raises `SourceError`, naming `what`, only if the data is no calendar or is too large."""
    outermost = components(data)
    calendars = [each for each in outermost if each.name == "VCALENDAR"]
    if any(each.name == "VEVENT" for each in outermost):
        calendars.append(Component("VCALENDAR", children=outermost, ended=True))
    if not calendars:
        raise SourceError(
            f"{what} is not an iCalendar: it has no BEGIN:VCALENDAR line. Use the .ics export."
        )
    reading = Reading(complete=all(each.ended for each in calendars))
    if not reading.complete:
        reading.problems.append("the calendar is cut off, so entries may be missing")
    for uid, events in _by_uid(calendars, options):
        reading.uids.add(uid)
        try:
            reading.messages.append(_message(uid, events, reading.problems))
        except (ValueError, OverflowError, Refusal) as error:
            reading.problems.append(f"{_label(events)}: {one_line(str(error), 300)}")
    return reading


def withdrawal(uid: str) -> Message:
    return Message(uid, uid, "", None, "", deleted=True, calendar=True)


def _by_uid(calendars: list[Component], options: ReadOptions) -> Iterator[tuple[str, list[_Event]]]:
    """Each entry's VEVENTs, the latest revision last."""
    groups: dict[str, list[_Event]] = {}
    for calendar in calendars:
        reader = EventReader(calendar, options)
        for event in calendar.children:
            if event.name == "VEVENT" and reader.method not in _ANSWERS:
                groups.setdefault(event.text("UID") or _own_id(event), []).append((reader, event))
    for uid, events in groups.items():
        if len(events) > 1:
            events.sort(key=lambda each: _revision(each[1]))
            masters = [each for each in events if not each[1].first("RECURRENCE-ID")]
            # Careless generators give different entries one UID. None replaces another.
            if len({_revision(event)[:2] for _, event in masters}) == 1:
                distinct = {_own_id(each[1]): [each] for each in masters}
                if len(distinct) > 1:
                    yield from ((f"{uid}/{own}", one) for own, one in distinct.items())
                    continue
        yield uid, events


def _message(uid: str, events: list[_Event], problems: list[str]) -> Message:
    if not all(event.ended for _, event in events):
        raise ValueError("it is cut off")
    masters = [each for each in events if not each[1].first("RECURRENCE-ID")]
    changes = [event for _, event in events if event.first("RECURRENCE-ID")]
    reader, master = (masters or events)[-1]
    plan = whole_plan(reader, master, changes) if masters else partial_plan(reader, changes)
    if not masters and any(map(changes_following, changes)):
        problems.append(f"{_label(events)}: its change to later occurrences needs the whole series")
    stamps = [stamp for _, event in events if (stamp := modified_at(event))]
    entry = Entry(uid, plan, partial=not masters, modified_at=max(stamps, default=None))
    own = master.text("DESCRIPTION") if masters else ""
    notes = sorted({each.text("DESCRIPTION") for each in changes} - {own})
    return Message(
        id=uid,
        thread=uid,
        sender="Calendar",
        sent_at=entry.modified_at,
        text="\n\n".join(filter(None, [describe(entry, ZoneInfo(plan.zone)), own, *notes])),
        thread_name=plan.title,
        calendar=True,
        entries=(entry,),
    )


def _revision(event: Component) -> tuple[int, str, float]:
    sequence = event.text("SEQUENCE")[:9]
    number = int(sequence) if sequence.isdecimal() else 0
    return number, event.text("LAST-MODIFIED"), modified_at(event) or 0


def _own_id(event: Component) -> str:
    identity = f"{event.text('SUMMARY')}\n{event.text('DTSTART')}"
    return sha256(identity.encode(errors="replace")).hexdigest()[:24]


def _label(events: list[_Event]) -> str:
    return f"entry '{one_line(events[0][1].text('SUMMARY'), 60) or UNTITLED}'"
