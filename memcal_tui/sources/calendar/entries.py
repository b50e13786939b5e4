"""iCalendar data as entries, one for each UID, and as the messages that carry them."""

import re
from collections.abc import Collection, Iterator
from hashlib import sha256
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.errors import Refusal, SourceError
from memcal_tui.sources.calendar.description import describe
from memcal_tui.sources.calendar.series import changes_following, partial_plan, whole_plan
from memcal_tui.sources.calendar.vevent import UNTITLED, EventReader, modified_at
from memcal_tui.sources.formats.batches import is_full
from memcal_tui.sources.formats.components import Component, components
from memcal_tui.sources.formats.options import ReadOptions
from memcal_tui.sources.records import Batch, Entry, Message
from memcal_tui.text import counted, one_line

__all__ = ["Reading", "describe", "parse_entries", "withdrawal"]

# These speak about an entry, often with a guest's own times, and are not the entry (RFC 5546).
_ANSWERS = frozenset({"REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH"})

MOST_ENTRIES = 200_000
_MARKUP = re.compile(r"<br ?/?>|</(?:a|b|p|div|span|li|html-blob)>")

_Event = tuple[EventReader, Component]
_pack, _unpack = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Component).decode


class Reading:
    """One calendar's entries. They are held packed, and read one at a time."""

    def __init__(self, data: bytes | str, options: ReadOptions, what: str) -> None:
        """Raises `SourceError`, naming `what`, only if the data is no calendar or is too large."""
        self.problems: list[str] = []
        self.uids: set[str] = set()
        """Every entry met so far, whether or not it could be read."""
        self._what, self._complete = what, True
        self._packed: dict[str, list[tuple[int, bytes]]] = {}
        calendars: dict[int, Component] = {}
        entries = 0
        for parent, each in components(data):
            if each.name == "VCALENDAR":
                calendars[id(each)] = each
                self._complete &= each.ended
            elif each.name == "VEVENT":
                calendars[id(parent)] = parent
                group = self._packed.setdefault(each.text("UID") or _own_id(each), [])
                group.append((id(parent), _pack(each)))
                entries += 1
            if max(entries, len(calendars)) > MOST_ENTRIES:
                raise SourceError(
                    f"{what} has more than {MOST_ENTRIES:,} entries. Export a smaller part of it."
                )
        if not calendars:
            raise SourceError(
                f"{what} is not an iCalendar: it has no BEGIN:VCALENDAR line. Use the .ics export."
            )
        self._readers = {key: EventReader(each, options) for key, each in calendars.items()}
        if not self._complete:
            self.problems.append("the calendar is cut off, so entries may be missing")

    @property
    def is_published(self) -> bool:
        """Whether it is a calendar in itself, and not an invitation or an answer to one."""
        return all(reader.method in ("", "PUBLISH") for reader in self._readers.values())

    def check_replaces(self, known: Collection[str], remedy: str) -> None:
        """Refuse one whose missing entries are more likely a fault than deletions."""
        if not self._complete:
            raise SourceError(f"{self._what} arrived cut off. It will be tried again.")
        if known and not self._packed:
            raise SourceError(
                f"{self._what} is suddenly empty, after {counted(len(known), 'event')}. Nothing "
                f"was changed. If it is meant to be empty, {remedy}."
            )

    def messages(self) -> Iterator[Message]:
        for uid, events in self._by_uid():
            self.uids.add(uid)
            try:
                yield _message(uid, events, self.problems)
            except (ValueError, OverflowError, Refusal) as error:
                self.problems.append(f"{_label(events)}: {one_line(str(error), 300)}")

    def batches(self, prefix: str = "", told: Collection[str] = ()) -> Iterator[Batch]:
        """The last one sets aside each problem that has not been `told` before."""
        batch, chars, total = Batch(), 0, len(self._packed)
        for message in self.messages():
            if is_full(batch, chars):
                batch.progress = min(len(self.uids), total), total
                yield batch
                batch, chars = Batch(), 0
            batch.messages.append(message)
            chars += len(message.text)
        batch.set_aside = [prefix + each for each in self.problems if each not in told]
        yield batch

    def _by_uid(self) -> Iterator[tuple[str, list[_Event]]]:
        """Each entry's VEVENTs, the latest revision last."""
        for uid, group in self._packed.items():
            events = [
                (self._readers[key], _unpack(packed))
                for key, packed in group
                if self._readers[key].method not in _ANSWERS
            ]
            if len(events) > 1:
                events.sort(key=lambda each: _revision(each[1]))
                masters = [each for each in events if not each[1].first("RECURRENCE-ID")]
                # Careless generators give different entries one UID. None replaces another.
                if len({_revision(event)[:2] for _, event in masters}) == 1:
                    distinct = {_own_id(each[1]): [each] for each in masters}
                    if len(distinct) > 1:
                        yield from ((f"{uid}/{own}", one) for own, one in distinct.items())
                        continue
            if events:
                yield uid, events


def parse_entries(data: bytes | str, options: ReadOptions) -> tuple[list[Entry], list[str]]:
    """The entries that can be read, and why each of the others cannot. Never raises."""
    try:
        reading = Reading(data, options, "The attachment")
    except SourceError as error:
        return [], [str(error)]
    return [message.entries[0] for message in reading.messages()], reading.problems


def withdrawal(uid: str) -> Message:
    return Message(uid, uid, "", None, "", deleted=True, calendar=True)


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
    own = _notes(master) if masters else ""
    notes = sorted({_notes(each) for each in changes} - {own})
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


def _notes(event: Component) -> str:
    """Google writes them in HTML."""
    text = event.text("DESCRIPTION")
    if not _MARKUP.search(text):
        return text
    from memcal_tui.sources.mail.html import html_text

    return html_text(text.replace("\n", "<br>"), replies=False).strip()


def _revision(event: Component) -> tuple[int, str, float]:
    sequence = event.text("SEQUENCE")[:9]
    number = int(sequence) if sequence.isdecimal() else 0
    return number, event.text("LAST-MODIFIED"), modified_at(event) or 0


def _own_id(event: Component) -> str:
    identity = f"{event.text('SUMMARY')}\n{event.text('DTSTART')}"
    return sha256(identity.encode(errors="replace")).hexdigest()[:24]


def _label(events: list[_Event]) -> str:
    return f"entry '{one_line(events[0][1].text('SUMMARY'), 60) or UNTITLED}'"
