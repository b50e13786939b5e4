"""What a source or file reader hands to ingest."""

from typing import Any, Literal

from msgspec import Struct

from memcal_tui.plans.model import Plan

Cursor = dict[str, Any]

ABSENT = ("declined", "delegated")
NO_PLAN = Plan("", "1970-01-01", "UTC")
"""Stands in the entry of a notice."""
READ_FROM = "[Read from "
"""Opens each section that is added to a mail's text from its markup or its files."""


class Revision(Struct, frozen=True, gc=False, array_like=True):
    """Where one VEVENT stands among its copies (RFC 5546, 2.1.5). None is unknown."""

    sequence: int | None = None
    modified_at: float | None = None
    stamped_at: float | None = None
    """DTSTAMP, which in an export is often just the time of exporting."""


class Booking(Struct, frozen=True):
    """What makes an entry one leg of a booking."""

    firm: str
    kind: str
    reference: str
    route: tuple[str, ...] = ()
    """From and to, or the name of the one place or show. It tells the legs apart."""
    travellers: tuple[str, ...] = ()
    says: Literal["plan", "rough", "cancelled", "mention"] = "plan"
    """`rough` gives only when to board, or to show a pass. The last two come with no plan."""


class Guest(Struct, frozen=True, gc=False, array_like=True):
    name: str
    """As a plan's people have it."""
    answer: str = ""
    """`accepted`, `tentative`, one of `ABSENT`, or nothing yet."""


class GuestReply(Struct, frozen=True):
    """What the sender of a mail answers to an invitation."""

    address: str
    answers: dict[str, str]
    """By the original start of an occurrence, or `SERIES`."""
    sequence: int | None
    is_owner: bool


class Entry(Struct, frozen=True):
    """One calendar UID with all its overrides."""

    uid: str
    plan: Plan
    partial: bool = False
    """Only `plan.overrides` were given: an invitation about some occurrences of a series."""
    modified_at: float | None = None
    revisions: dict[str, Revision] = {}
    """By occurrence key, or `SERIES`. Entries stored by format 1 have none."""
    organizer: str = ""
    senders: tuple[str, ...] = ()
    """The addresses that, by this copy's own account, speak for the organizer."""
    booking: Booking | None = None
    guests: dict[str, Guest] = {}
    """By address. A partial entry, or one stored by format 1, has none."""
    reply: GuestReply | None = None

    @property
    def is_notice(self) -> bool:
        """It speaks about an entry without giving its plan."""
        return self.plan == NO_PLAN


class MailFacts(Struct, frozen=True, gc=False):
    """What ingest needs in order to read a mail beside the earlier ones."""

    forwards: bool = False
    presumed_history: tuple[str, ...] = ()
    """The lines that are marked as history only because they follow an introduction."""
    list_address: str = ""
    """The address that a list put in the place of its author's."""


class Message(Struct, gc=False):
    id: str
    """Unique within the source, and the same on every delivery. New text under it is an edit."""
    thread: str
    sender: str
    sent_at: float | None
    """Source time in seconds since the epoch. None, where there is none, means its arrival."""
    text: str
    """Readable text. Each line of quoted history starts with `>`."""
    thread_name: str = ""
    address: str = ""
    """The sender's mail address, phone number or user id."""
    from_me: bool = False
    bulk: bool = False
    edited_at: float | None = None
    deleted: bool = False
    """Withdraws a known id. Only `id` and `edited_at` are then read."""
    thread_aliases: tuple[str, ...] = ()
    """Other keys of the same thread. Threads that come to share one are joined."""
    calendar: bool = False
    """A calendar entry in itself, with the UID as `id` and `thread`, rather than a message."""
    entries: tuple[Entry, ...] = ()
    """That entry, or the invitations and bookings that a mail carries."""
    discarded: bool = False
    """Found in the trash or junk. It is kept only if it joins a thread that an item rests on."""
    current: bool = False
    """The source holds this now, so it is news even if an earlier version read the same."""
    forms: int = 1
    """How many forms its file has given this id so far, counting a return to an earlier one."""
    reply: bool = False
    """A mail whose subject has a reply's prefix. With no known parent, its subject places it."""
    thread_rule: str = ""
    """`mute` or `exclude`, from memcal's own export. A file can add a rule and never lift one."""
    sender_rule: str = ""
    recipients: tuple[str, ...] = ()
    """A mail's To and Cc, each as `Name <address>` or a bare address."""
    replies_to: str = ""
    """The id of the message that it answers. For a mail, only the part before the id's last `#`."""
    mail: MailFacts | None = None
    """A mail is never edited: its id holds a digest of what it says."""
    expires_at: float | None = None
    """When a disappearing message must be gone. Of all deliveries of an id, the earliest holds."""


def withdrawal(uid: str) -> Message:
    """Says that a calendar entry is gone."""
    return Message(uid, uid, "", None, "", deleted=True, calendar=True)


class Contact(Struct, frozen=True):
    name: str
    addresses: tuple[str, ...]


class Span(Struct, frozen=True):
    """All that one sender still has in a thread between two times. The rest was deleted."""

    thread: str
    sender: str
    first: float
    last: float
    ids: frozenset[str]


class Batch(Struct):
    """Saved in one transaction."""

    messages: list[Message] = []
    cursor: Cursor | None = None
    """Where to resume once this batch is saved; any JSON object. None keeps the last one."""
    set_aside: list[str] = []
    """For each item that could not be read, where it is and why."""
    muted: dict[str, bool] = {}
    """Thread key to whether the platform mutes it."""
    gaps: list[str] | None = None
    """All that the source cannot read now, such as an encrypted room. None keeps the last list."""
    written_at: float | None = None
    """When another program last wrote the files that were read."""
    progress: tuple[int, int] | None = None
    """Done and total, in any unit, while there is much to read."""
    contacts: list[Contact] = []
    unreadable: list[str] = []
    """Keys of the threads (or calendar UIDs) in which something could not be read."""
    threads_written_at: dict[str, float | None] = {}
    """Thread key to when the file that brings it was last written; None if that file is gone."""
    maildir_threads: list[tuple[str, str]] = []
    """The name of a watched Maildir, and the key of a thread that it has brought."""
    maildirs_written_at: dict[str, float] | None = None
    """All the source's Maildirs, by name. None keeps the last."""
    all_uids: list[str] | None = None
    """Every entry that a source holds, when it has no cursor to tell it which have gone."""
    spans: list[Span] = []

    def add(self, other: "Batch") -> None:
        """Take in what another batch has read, but not what it says of its source."""
        self.messages += other.messages
        self.set_aside += other.set_aside
        self.contacts += other.contacts
        self.unreadable += other.unreadable
        self.spans += other.spans
        self.maildir_threads += other.maildir_threads
        self.muted |= other.muted
