"""Archived messages as they are read back, in bounded pages. Reading clears nothing."""

from collections.abc import Sequence

import msgspec

from memcal_tui import limits
from memcal_tui.archive.people import CONTACT_NAME
from memcal_tui.store.database import Database, json_list, to_json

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


class MessagePage(msgspec.Struct):
    messages: list[Archived]
    next: str | None = None
    omitted: int = 0
    omitted_is_exact: bool = True
    context: list[Archived] = []


_ARCHIVED = msgspec.json.Decoder(list[Archived], strict=False)


def fetch(
    db: Database, numbers: Sequence[int], chars: int = MESSAGE_CHARS, offset: int = 0
) -> list[Archived]:
    """In the order given, muted ones included: the caller has chosen them."""
    found = db.value(
        f"""SELECT json_group_array(json_array(m.id, s.name, m.external_id, t.id, t.name,
            coalesce({CONTACT_NAME}, m.sender), m.address, m.sent_at, m.arrived_at, m.kind, m.role,
            m.revises, m.from_me, m.bulk, m.history, m.deleted, m.hidden,
            substr(m.text, :offset + 1, :chars), length(m.text) > :offset + :chars))
        FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
        CROSS JOIN sources s ON s.id = m.source_id WHERE m.id IN {json_list(":numbers")}""",
        {"numbers": to_json(numbers), "chars": chars, "offset": offset},
    )
    by_number = {message.id: message for message in _ARCHIVED.decode(found)}
    return [by_number[number] for number in numbers if number in by_number]


def within_size(messages: list[Archived]) -> list[Archived]:
    """As many of the first as one page holds; at least one."""
    room = limits.PAGE_CHARS
    for count, message in enumerate(messages):
        room -= len(message.text) + _OVERHEAD_CHARS
        if room < 0 and count:
            return messages[:count]
    return messages


def before(db: Database, message: int, count: int, *, for_owner: bool = False) -> list[int]:
    """The messages just before this one in its thread, oldest first."""
    return db.column(
        """SELECT m.id FROM messages this CROSS JOIN messages m ON m.thread_id = this.thread_id
        AND m.sent_at <= this.sent_at AND (m.sent_at < this.sent_at OR m.id < this.id)
        WHERE this.id = ? AND (? OR (NOT m.hidden AND coalesce(m.role, 'user') = 'user'))
        ORDER BY m.sent_at DESC, m.id DESC LIMIT ?""",
        [message, for_owner, count],
    )[::-1]
