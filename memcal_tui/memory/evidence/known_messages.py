"""Which messages a writer may name."""

from collections.abc import Collection

from memcal_tui.archive import messages
from memcal_tui.errors import Refusal
from memcal_tui.store.database import Database


def unknown(message_id: int) -> Refusal:
    return Refusal(
        f"There is no message M{message_id}. Use an id from a search or from a plan's new activity."
    )


def require_known(db: Database, message_ids: Collection[int], writer: str) -> None:
    """A muted message does not exist for anyone but the owner."""
    known = set(messages.visible_ids(db, message_ids, hidden_too=writer == "owner"))
    for message_id in message_ids:
        if message_id not in known:
            raise unknown(message_id)
