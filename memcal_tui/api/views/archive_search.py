"""The owner's searches of messages and threads, muted ones included."""

from collections.abc import Mapping

from memcal_tui import limits
from memcal_tui.api.search_filters import read_filters, split_typed
from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.full_text import search
from memcal_tui.archive.pages import Archived, MessagePage
from memcal_tui.archive.thread_rows import StoredThread
from memcal_tui.home import Home
from memcal_tui.language import highlights


def find_messages(
    home: Home, typed: str, limit: int, filters: Mapping[str, str] | None = None
) -> MessagePage:
    """Up to `limit` in one page, which an assistant would get as several."""
    query, named = split_typed(typed)
    only = read_filters(home.clock, **(named | dict(filters or {})))
    page = search(home.db, query, only, limit=limit, for_owner=True)
    found = list(page.messages)
    while page.next and len(found) < limit:
        page = search(home.db, query, only, page.next, limit - len(found), for_owner=True)
        found += page.messages
    page.messages = found
    return page


def excerpt(home: Home, message: Archived, typed: str, lead: int) -> list[str]:
    """A line around the first match, in parts. Every second one is a match."""
    query = split_typed(typed)[0]
    parts = highlights.excerpt(message.text, query, lead)
    if len(parts) > 1 or not query:
        return parts
    # It matched further on, or outside its text.
    for stored in messages.by_ids(home.db, [message.id], to_owner=True, chars=limits.MESSAGE_CHARS):
        if message.truncated and len(later := highlights.excerpt(stored.text, query, lead)) > 1:
            return later
        headers = {
            "Subject": [stored.subject],
            "From": [message.sender, stored.address, stored.sender],
            "To": stored.recipients.split("\n"),
        }
        for label, values in headers.items():
            for value in values:
                if len(marked := highlights.marked(value, query)) > 1:
                    marked[0] = f"{label}: {marked[0]}"
                    marked[-1] += f" · {parts[0]}"
                    return marked
    return parts


def messages_before(home: Home, message_id: int, limit: int) -> list[Archived]:
    return pages.fetch(home.db, messages.before(home.db, message_id, limit, hidden_too=True))


def find_threads(home: Home, typed: str, limit: int) -> list[StoredThread]:
    return thread_rows.matching(home.db, typed, limit)
