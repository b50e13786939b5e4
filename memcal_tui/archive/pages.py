"""Archived messages as they are read back, in bounded pages. Reading clears nothing."""

from collections.abc import Sequence

import msgspec

from memcal_tui import limits
from memcal_tui.archive import messages
from memcal_tui.archive.privacy import expiries
from memcal_tui.store.database import Database

MESSAGE_CHARS = 4000
_OVERHEAD_CHARS = 40


class Archived(msgspec.Struct, frozen=True, array_like=True):
    id: int
    source: str
    external_id: str
    thread: int
    thread_name: str
    sender: str
    address: str
    sent_at: float
    arrived_at: float
    kind: str
    role: str | None
    revises: int | None
    from_me: bool
    bulk: bool
    history: bool
    deleted: bool
    hidden: int
    text: str
    truncated: bool
    expires_at: float | None = None


class MessagePage(msgspec.Struct):
    messages: list[Archived]
    next: str | None = None
    omitted: int = 0
    omitted_is_exact: bool = True
    context: list[Archived] = []


def fetch(
    db: Database, message_ids: Sequence[int], chars: int = MESSAGE_CHARS, offset: int = 0
) -> list[Archived]:
    """In the order given, muted ones included: the caller has chosen them."""
    end, expiry = offset + chars, expiries.times_of(db, message_ids)
    return [
        Archived(
            m.id, m.source, m.external_id, m.thread_id, m.thread_name,
            m.sender if m.contact_name is None else m.contact_name,
            m.address, m.sent_at, m.arrived_at, m.kind, m.role, m.revises, m.from_me, m.bulk,
            m.history, m.deleted, m.hidden, m.text[offset:end], len(m.text) > end, expiry.get(m.id),
        )
        for m in messages.by_ids(db, message_ids, hidden_too=True, chars=end + 1)
    ]  # fmt: skip


def within_size(listed: list[Archived]) -> list[Archived]:
    """As many of the first as one page holds; at least one."""
    room = limits.PAGE_CHARS
    for count, message in enumerate(listed):
        room -= len(message.text) + _OVERHEAD_CHARS
        if room < 0 and count:
            return listed[:count]
    return listed
