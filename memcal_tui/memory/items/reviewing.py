"""Says that exact messages change nothing, or that the owner has looked into a hole."""

from collections.abc import Collection

from memcal_tui.flags import links, reviews
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_log import Writer, changing
from memcal_tui.memory.evidence.known_messages import require_known
from memcal_tui.store.database import json_list, to_json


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
            home, writer, "review", item_id=event, covers=to_json(fresh), reason=reason
        ) as change:
            change.reviews(fresh, event)
        return change.id


def review_holes(home: Home, event_id: int, causes: Collection[str] | None = None) -> int | None:
    """The owner closes the event's holes: all, or those with the causes that were shown.

    Returns the change, or None if none was open.
    """
    db = home.db
    with db.writing():
        event_id = events.load(db, event_id).id
        open_holes = db.rows(
            f"SELECT id, cause FROM holes WHERE active AND item_id IN {json_list()}",
            [to_json(list(events.family(db, event_id)))],
        )
        chosen = {hole: cause for hole, cause in open_holes if causes is None or cause in causes}
        if not chosen:
            return None
        reason = f"what went unread ({', '.join(sorted(set(chosen.values())))})"
        with changing(home, "owner", "review", item_id=event_id, reason=reason) as change:
            for hole in chosen:
                change.set("holes", hole, "active", 0)
        db.run("UPDATE items SET reviewed_at = ? WHERE id = ?", [change.now, event_id])
        links.touch_events(db, "id = ?", [event_id])
        return change.id
