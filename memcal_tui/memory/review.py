"""Says that exact messages change nothing."""

from collections.abc import Collection

from memcal_tui.home import Home
from memcal_tui.ledger import reviews
from memcal_tui.memory import events
from memcal_tui.memory.log import Writer, changing
from memcal_tui.memory.messages import require_known
from memcal_tui.store.database import to_json


def review(
    home: Home,
    writer: Writer,
    messages: Collection[int],
    event: int | None = None,
    reason: str | None = None,
) -> int | None:
    """For one event or, with None, for all and the backlog. Returns the change, if one was made."""
    db = home.db
    with db.writing():
        require_known(db, messages, writer)
        event = events.load(db, event).id if event is not None else None
        fresh = reviews.not_yet_reviewed(db, sorted(set(messages)), event, writer)
        if not fresh:
            return None
        with changing(
            home, writer, "review", event_id=event, covers=to_json(fresh), reason=reason
        ) as change:
            change.reviews(fresh, event)
        return change.id
