"""What a source or file reader hands to ingest."""

from typing import Any

from msgspec import Struct

from memcal_tui.plans.model import Plan

Cursor = dict[str, Any]


class Entry(Struct, frozen=True):
    """One calendar UID with all its overrides."""

    uid: str
    plan: Plan
    partial: bool = False
    """Only `plan.overrides` were given: an invitation about some occurrences of a series."""
    modified_at: float | None = None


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
    """That entry, or the invitations that a mail carries."""
    discarded: bool = False
    """Found in the trash or junk. It is kept only if it joins a thread that an item rests on."""


class Contact(Struct, frozen=True):
    name: str
    addresses: tuple[str, ...]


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
