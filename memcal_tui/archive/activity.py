"""The activity reader: unreviewed messages in order of arrival."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Literal

from memcal_tui import ids
from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.archive.pages import MessagePage
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.store.database import Database, from_json, json_list, to_json
from memcal_tui.store.visibility import visible

Link = Literal["strong", "possible", "checked"]
_ANSWERED_WITHIN = 30
_CONTEXT_THREADS = 3
_CONTEXT_MESSAGES = 3
_CONTEXT_CHARS = 400


def activity(
    home: Home,
    item_id: int | None = None,
    link: Link = "strong",
    thread: int | None = None,
    cursor: str | None = None,
    limit: int = 20,
) -> MessagePage:
    """What flags an item; with none, the backlog. Either can be narrowed to a thread."""
    db = home.db
    if cursor and not (cursor[1:].isdecimal() and cursor.startswith("M")):
        raise Refusal("That cursor is not from 'activity'. Pass a page's 'next', or leave it out.")
    chosen = (
        "FROM flags WHERE item_id = :item AND link = :link AND" if item_id else "FROM backlog WHERE"
    )
    chosen += " thread_id = :thread AND" if thread else ""
    chosen += " message_id > :after"
    with db.reading():
        values = {
            "item": item_id,
            "link": link,
            "thread": thread and thread_rows.current_id(db, thread),
            "after": ids.number(cursor, "M") if cursor else 0,
            "limit": limit,
        }
        message_ids = db.column(f"SELECT message_id {chosen} ORDER BY 1 LIMIT :limit", values)
        page = MessagePage(pages.within_size(pages.fetch(db, message_ids)))
        if page.messages:
            last = page.messages[-1].id
            page.omitted = db.value(f"SELECT count(*) {chosen}", values | {"after": last})
            page.next = f"M{last}" if page.omitted else None
        if (item_id or thread) and not cursor:
            page.context = _context(db, page)
    return page


def around(db: Database, message: StoredMessage, most: int) -> list[int]:
    """The talk around it in its thread, the likeliest to bear on it first.

    That is what it answers and what answers it, the next message, its sender's next, and then
    up to `most` on each side by distance.
    """
    earlier = messages.before(db, message.id, most, by_people=True)[::-1]
    rows = db.value(
        f"""SELECT json_group_array(json_array(id, replies_to = ?3, sender = ?4)) FROM (
            SELECT m.id, m.replies_to, m.sender FROM messages m
            WHERE m.thread_id = ?1 AND m.sent_at >= ?2 AND (m.sent_at > ?2 OR m.id > ?3)
            AND {visible()} AND {messages.SAID_BY_PEOPLE}
            ORDER BY m.sent_at, m.id LIMIT {_ANSWERED_WITHIN})""",
        [message.thread_id, message.sent_at, message.id, message.sender],
    )
    following = from_json(rows)
    later = [message_id for message_id, _, _ in following[:most]]
    answers = [message_id for message_id, is_answer, _ in following if is_answer][:most]
    own = [message_id for message_id, _, same_sender in following if same_sender]
    answered = db.value("SELECT replies_to FROM messages WHERE id = ?", [message.id])
    by_distance = chain(*zip_longest(later, earlier))
    ordered = (answered, *answers, *later[:1], *own[:1], *by_distance)
    return list(dict.fromkeys(filter(None, ordered)))


def previous_ids(db: Database, message_ids: Iterable[int]) -> dict[int, int | None]:
    """For each message, the visible one that comes just before it in its thread."""
    pairs = db.value(
        f"""SELECT json_group_array(json_array(this.id, (SELECT m.id FROM messages m
            WHERE m.thread_id = this.thread_id AND m.sent_at <= this.sent_at AND {visible()}
            AND (m.sent_at < this.sent_at OR m.id < this.id)
            ORDER BY m.sent_at DESC, m.id DESC LIMIT 1)))
        FROM messages this WHERE this.id IN {json_list()}""",
        [to_json(list(message_ids))],
    )
    return dict(from_json(pairs))


def _context(db: Database, page: MessagePage) -> list[pages.Archived]:
    earliest: dict[int, int] = {}
    for message in sorted(page.messages, key=lambda message: message.sent_at):
        earliest.setdefault(message.thread, message.id)
    earlier = [
        message_id
        for first in list(earliest.values())[:_CONTEXT_THREADS]
        for message_id in messages.before(db, first, _CONTEXT_MESSAGES, by_people=True)
    ]
    return pages.fetch(db, earlier, _CONTEXT_CHARS)
