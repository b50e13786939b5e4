"""A message's heading, and the messages that the owner opens by id."""

from memcal_tui import limits
from memcal_tui.api.views import time_labels
from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.pages import Archived, MessagePage
from memcal_tui.clock import MINUTE, Clock
from memcal_tui.home import Home
from memcal_tui.memory.evidence.known_messages import require_known
from memcal_tui.store.visibility import MUTED, PURGED

__all__ = ["Archived", "MessagePage"]

_LATE_SECONDS = 10 * MINUTE


def sender(message: Archived) -> str:
    return "you" if message.from_me else message.sender or message.source


def marks(clock: Clock, message: Archived, *, arrival: bool = True) -> list[str]:
    """What follows the time in its heading: `arrived 2 pm`, `edited`, `deleted`, `muted`."""
    late = message.arrived_at - message.sent_at > _LATE_SECONDS and not message.history
    applying = {
        f"arrived {time_labels.stamp(clock, message.arrived_at)}": late and arrival,
        "edited": message.revises and not message.deleted,
        "deleted": message.deleted,
        "bulk": message.bulk,
        "muted": message.hidden == MUTED,
        "purged or expired": message.hidden == PURGED,
    }
    return [mark for mark, applies in applying.items() if applies] + timer_marks(clock, message)


def timer_marks(clock: Clock, message: Archived) -> list[str]:
    at = message.expires_at
    return [] if at is None else [f"disappears {time_labels.stamp(clock, at)}"]


def whole(home: Home, message_id: int) -> Archived:
    require_known(home.db, [message_id], "owner")
    return pages.fetch(home.db, [message_id], limits.MESSAGE_CHARS)[0]


def thread_end(home: Home, thread_id: int, limit: int) -> MessagePage:
    """A thread's last messages, oldest first, muted ones included."""
    db = home.db
    newest = messages.latest_in_thread(
        db, thread_rows.current_id(db, thread_id), -1, hidden_too=True
    )
    return MessagePage(pages.fetch(db, newest[:limit][::-1]), omitted=len(newest[limit:]))
