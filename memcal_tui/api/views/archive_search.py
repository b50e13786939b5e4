"""The owner's searches of messages and threads, muted ones included."""

from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.full_text import search
from memcal_tui.archive.pages import Archived, MessagePage
from memcal_tui.archive.thread_rows import StoredThread
from memcal_tui.home import Home


def find_messages(home: Home, query: str, limit: int) -> MessagePage:
    """Up to `limit` in one page, which an assistant would get as several."""
    page = search(home.db, query, limit=limit, for_owner=True)
    found = list(page.messages)
    while page.next and len(found) < limit:
        page = search(home.db, query, None, page.next, limit - len(found), for_owner=True)
        found += page.messages
    page.messages = found
    return page


def messages_before(home: Home, message_id: int, limit: int) -> list[Archived]:
    return pages.fetch(home.db, messages.before(home.db, message_id, limit, hidden_too=True))


def find_threads(home: Home, typed: str, limit: int) -> list[StoredThread]:
    return thread_rows.matching(home.db, typed, limit)
