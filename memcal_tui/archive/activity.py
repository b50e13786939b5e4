"""The activity reader: unreviewed messages in order of arrival."""

from typing import Literal

from memcal_tui import ids
from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.pages import MessagePage
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.store.database import Database

Link = Literal["strong", "possible", "checked"]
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
