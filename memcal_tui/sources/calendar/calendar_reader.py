"""iCalendar data as entries, one for each UID, and as the messages that carry them."""

import re
from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.errors import Refusal, SourceError
from memcal_tui.sources.batches import is_full
from memcal_tui.sources.calendar.description import describe
from memcal_tui.sources.calendar.guest_replies import describe_reply, read_reply
from memcal_tui.sources.calendar.series import changes_following, partial_plan, whole_plan
from memcal_tui.sources.calendar.vevent import UNTITLED, EventReader, guests, organizers
from memcal_tui.sources.files.content_lines import OWN_PROPERTY, Component, components
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Entry, Message
from memcal_tui.text import counted, one_line

# These speak about an entry, often with a guest's own times, and are not the entry (RFC 5546).
_ANSWERS = frozenset({"REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH"})

OWN_UID_ENDING = "@published.memcal-tui"
MOST_ENTRIES = 200_000
_MARKUP = re.compile(r"<br ?/?>|</(?:a|b|p|div|span|li|html-blob)>")

# Where the organizer is a calendar and not a person, the person who keeps it sends the mail.
_MACHINE_ORGANIZERS = ("calendar.google.com", "@imip.me.com")

_Event = tuple[EventReader, Component]
_pack, _unpack = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Component).decode


class Mailer(msgspec.Struct, frozen=True):
    address: str
    passes_on: bool
    """The mail is a forward or a reply."""


class Invitations(msgspec.Struct):
    """What a mail's calendar parts hold."""

    entries: tuple[Entry, ...] = ()
    descriptions: list[str] = []
    answers: list[str] = []
    problems: list[str] = []
    unreadable: list[str] = []
    """The UIDs of the entries that were set aside."""


class CalendarReader:
    """One calendar's entries. They are held packed, and read one at a time."""

    def __init__(
        self,
        data: bytes | str,
        options: ReadOptions,
        what: str,
        mailer: Mailer | None = None,
        *,
        own_too: bool = False,
    ) -> None:
        """Raises `SourceError`, naming `what`, only if the data is no calendar or is too large.

        What memcal itself has published is no news, so only the publisher asks for it.
        """
        self.problems: list[str] = []
        self.uids: set[str] = set()
        """Every entry met so far, whether or not it could be read."""
        self.unreadable: dict[str, str] = {}
        """The UID of each entry that was set aside, to a mark that changes when the entry does."""
        self.identities: dict[str, str] = {}
        """Each UID to a digest of its title and start."""
        self._what, self._complete, self._mailer = what, True, mailer
        self._packed: dict[str, list[tuple[int, bytes]]] = {}
        calendars: dict[int, Component] = {}
        entries = 0
        for parent, component in components(data):
            if component.name == "VCALENDAR":
                calendars[id(component)] = component
                self._complete &= component.ended
            elif component.name == "VEVENT" and (own_too or not _is_own(component)):
                calendars[id(parent)] = parent
                identity = _own_id(component)
                uid = component.text("UID") or identity
                self._packed.setdefault(uid, []).append((id(parent), _pack(component)))
                if "RECURRENCE-ID" not in component.lines:
                    self.identities[uid] = identity[:12]
                entries += 1
            if max(entries, len(calendars)) > MOST_ENTRIES:
                raise SourceError(
                    f"{what} has more than {MOST_ENTRIES:,} entries. Export a smaller part of it."
                )
        if not calendars:
            raise SourceError(
                f"{what} is not an iCalendar: it has no BEGIN:VCALENDAR line. Use the .ics export."
            )
        self._readers = {key: EventReader(calendar, options) for key, calendar in calendars.items()}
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

    def keep_uids(self, identities: Mapping[str, str]) -> None:
        """Some feeds make up new UIDs at every download. Give each entry the one that it had."""
        lost: dict[str, list[str]] = {}
        for uid, identity in identities.items():
            if uid not in self._packed:
                lost.setdefault(identity, []).append(uid)
        for uid, identity in list(self.identities.items()):
            if uid not in identities and lost.get(identity):
                former = lost[identity].pop(0)
                self._packed[former] = self._packed.pop(uid)
                self.identities[former] = self.identities.pop(uid)

    def messages(self) -> Iterator[Message]:
        for uid, events in self._by_uid():
            self.uids.add(uid)
            try:
                message = _message(uid, events, self._mailer)
            except (ValueError, OverflowError, Refusal) as error:
                self._set_aside(uid, events, one_line(str(error), 160))
                continue
            if message.entries[0].partial and any(
                changes_following(component) for _, component in events
            ):
                why = "its change to later occurrences needs the whole series"
                self._set_aside(uid, events, why)
            yield message

    def replies(self, sender: str) -> Iterator[Entry]:
        for uid, group in self._packed.items():
            events = [
                (self._readers[key], _unpack(packed))
                for key, packed in group
                if self._readers[key].method == "REPLY"
            ]
            if reply := read_reply(uid, events, sender):
                yield reply

    def newly_unreadable(self, told: Mapping[str, str]) -> list[str]:
        return [uid for uid, mark in self.unreadable.items() if told.get(uid) != mark]

    def batches(self, prefix: str = "", told: Mapping[str, str] | None = None) -> Iterator[Batch]:
        """The last one sets aside what was not `told` before, which is an earlier `unreadable`."""
        batch, chars, total = Batch(), 0, len(self._packed)
        for message in self.messages():
            if is_full(batch, chars):
                batch.progress = min(len(self.uids), total), total
                yield batch
                batch, chars = Batch(), 0
            batch.messages.append(message)
            chars += len(message.text)
        batch.unreadable = self.newly_unreadable(told or {})
        if batch.unreadable or not self._complete:
            batch.set_aside = [prefix + problem for problem in self.problems]
        yield batch

    def _set_aside(self, uid: str, events: list[_Event], why: str) -> None:
        said = sorted(
            repr((name, line.parameter("TZID"), line.value))
            for _, event in events
            for name, lines in event.lines.items()
            if name not in ("UID", "DTSTAMP", "CREATED", "LAST-MODIFIED")
            for line in lines
        )
        # Too short to confirm a guess at the text, and in the notice so that a change is a new one.
        mark = self.unreadable[uid] = sha256(repr(said).encode()).hexdigest()[:4]
        title = one_line(events[0][1].text("SUMMARY"), 60) or UNTITLED
        self.problems.append(f"entry '{title}': {why} (version {mark})")

    def _by_uid(self) -> Iterator[tuple[str, list[_Event]]]:
        """Each entry's VEVENTs, the latest revision last."""
        for uid, group in self._packed.items():
            events = [
                (self._readers[key], _unpack(packed))
                for key, packed in group
                if self._readers[key].method not in _ANSWERS
            ]
            if len(events) > 1:
                events.sort(key=_revision)
                masters = [event for event in events if not event[1].first("RECURRENCE-ID")]
                # Careless generators give different entries one UID. None replaces another.
                if len({_revision(master)[:2] for master in masters}) == 1:
                    distinct = {_own_id(master[1]): [master] for master in masters}
                    if len(distinct) > 1:
                        yield from ((f"{uid}/{own}", one) for own, one in distinct.items())
                        continue
            if events:
                yield uid, events


def read_invitations(
    calendars: list[str], options: ReadOptions, address: str, *, passes_on: bool
) -> Invitations:
    """The calendar parts of a mail from `address`, which `passes_on` if a forward or a reply."""
    found = Invitations()
    # An invitation often comes twice: as an alternative, and as a file.
    entries: dict[str, Entry] = {}
    replies: dict[str, Entry] = {}
    for calendar in dict.fromkeys(calendars):
        try:
            reading = CalendarReader(
                calendar, options, "The attachment", Mailer(address, passes_on)
            )
        except SourceError as error:
            found.problems.append(f"its invitation: {error}")
            continue
        for message in reading.messages():
            entries.setdefault(message.id, message.entries[0])
        replies |= {reply.uid: reply for reply in reading.replies(address)}
        found.problems += [f"its invitation: {problem}" for problem in reading.problems]
        found.unreadable += reading.unreadable
    found.entries = tuple(entries.values())
    # In the entry's own zone, so that the text stays the same when the owner travels.
    found.descriptions = [describe(entry, ZoneInfo(entry.plan.zone)) for entry in found.entries]
    found.entries += tuple(replies.values())
    found.answers = [describe_reply(entry.reply) for entry in replies.values() if entry.reply]
    return found


def _message(uid: str, events: list[_Event], mailer: Mailer | None) -> Message:
    if not all(event.ended for _, event in events):
        raise ValueError("it is cut off")
    masters = [event for event in events if not event[1].first("RECURRENCE-ID")]
    changes = [event for _, event in events if event.first("RECURRENCE-ID")]
    reader, master = (masters or events)[-1]
    plan, revisions = (
        whole_plan(reader, master, changes) if masters else partial_plan(reader, changes)
    )
    stamps = [revision.modified_at for revision in revisions.values() if revision.modified_at]
    senders = organizers(master)
    organizer = senders[0] if senders else ""
    if mailer and _seems_to_organize(mailer, organizer, master):
        senders.append(mailer.address)
    entry = Entry(
        uid,
        plan,
        partial=not masters,
        modified_at=max(stamps, default=None),
        revisions=revisions,
        organizer=organizer,
        senders=tuple(dict.fromkeys(senders)),
        guests=guests(master) if masters else {},
    )
    own = _notes(master) if masters else ""
    notes = sorted({_notes(change) for change in changes} - {own})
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


def _is_own(event: Component) -> bool:
    """A calendar that passes a published entry on may keep only one of its two marks."""
    return OWN_PROPERTY in event.lines or OWN_UID_ENDING in event.text("UID").lower()


def _seems_to_organize(mailer: Mailer, organizer: str, event: Component) -> bool:
    """A booking system or calendar service mails for the organizer under its own address."""
    if mailer.passes_on or not mailer.address:
        return False
    return organizer.endswith(_MACHINE_ORGANIZERS) or mailer.address not in guests(event)


def _notes(event: Component) -> str:
    """Google writes them in HTML."""
    text = event.text("DESCRIPTION")
    if not _MARKUP.search(text):
        return text
    from memcal_tui.sources.mail.html import html_text

    return html_text(text.replace("\n", "<br>"), replies=False).strip()


def _revision(event: _Event) -> tuple[int, str, float]:
    reader, component = event
    revision = reader.revision(component)
    return revision.sequence or 0, component.text("LAST-MODIFIED"), revision.modified_at or 0


def _own_id(event: Component) -> str:
    identity = f"{event.text('SUMMARY')}\n{event.text('DTSTART')}"
    return sha256(identity.encode(errors="replace")).hexdigest()[:24]
