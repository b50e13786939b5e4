"""Says that exact messages change nothing, or that the owner has looked into a hole."""

from collections.abc import Collection, Mapping

from memcal_tui.flags import holes, reviews, touches
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.changes.change import Writer
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.evidence.known_messages import require_known
from memcal_tui.memory.items import item_store
from memcal_tui.store.database import to_json


def review(
    home: Home,
    writer: Writer,
    message_ids: Collection[int],
    item_id: int | None = None,
    reason: str | None = None,
) -> int | None:
    """For one item or, with None, for all and the backlog. Returns the change, if one was made."""
    db = home.db
    with db.writing():
        require_known(db, message_ids, writer)
        item_id = kinds.load(db, item_id).id if item_id is not None else None
        fresh = reviews.not_yet_reviewed(db, sorted(set(message_ids)), item_id, writer)
        if not fresh:
            return None
        with changing(
            home, writer, "review", item_id=item_id, covers=to_json(fresh), reason=reason
        ) as change:
            change.reviews(fresh, item_id)
        return change.id


def review_each(home: Home, writer: Writer, by_item: Mapping[int, Collection[int]]) -> int | None:
    """Each item with messages of its own, as one change. Returns it, if one was made."""
    db = home.db
    with db.writing():
        require_known(db, set().union(*by_item.values()), writer)
        wanted: dict[int, set[int]] = {}
        for item_id, message_ids in by_item.items():
            wanted.setdefault(kinds.load(db, item_id).id, set()).update(message_ids)
        fresh = {
            item_id: unreviewed
            for item_id, message_ids in wanted.items()
            if (unreviewed := reviews.not_yet_reviewed(db, sorted(message_ids), item_id, writer))
        }
        if not fresh:
            return None
        only = next(iter(fresh)) if len(fresh) == 1 else None
        covers = to_json(sorted(set().union(*fresh.values())))
        with changing(home, writer, "review", item_id=only, covers=covers) as change:
            for item_id, unreviewed in fresh.items():
                change.reviews(unreviewed, item_id)
        return change.id


def skip(home: Home, message_ids: Collection[int]) -> int | None:
    """The owner clears these unread, for every item and the backlog. Dream still reads them."""
    db = home.db
    with db.writing():
        require_known(db, message_ids, "owner")
        fresh = reviews.not_yet_reviewed(db, sorted(set(message_ids)), None, reviews.SKIPPED)
        if not fresh:
            return None
        covers = to_json(fresh)
        with changing(home, "owner", "review", covers=covers, reason=reviews.SKIPPED) as change:
            reviews.record(db, change.now, change.id, fresh, None, reviews.SKIPPED)
        return change.id


def review_holes(home: Home, item_id: int, causes: Collection[str] | None = None) -> int | None:
    """The owner closes the item's holes: all, or those with the causes that were shown.

    Returns the change, or None if none was open.
    """
    db = home.db
    with db.writing():
        item_id = kinds.load(db, item_id).id
        open_holes = holes.active(db, item_store.family(db, item_id))
        chosen = {h.id: h.cause for h in open_holes if causes is None or h.cause in causes}
        if not chosen:
            return None
        reason = f"what went unread ({', '.join(sorted(set(chosen.values())))})"
        with changing(home, "owner", "review", item_id=item_id, reason=reason) as change:
            for hole in chosen:
                change.set("holes", hole, "active", 0)
        db.run("UPDATE items SET reviewed_at = ? WHERE id = ?", [change.now, item_id])
        touches.touch_items(db, [item_id])
        return change.id
