"""Raises and reads `items.touched`, by which caches learn that an item has changed."""

from collections.abc import Collection

from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

_TOUCH = "UPDATE items SET touched = (SELECT max(touched) + 1 FROM items) WHERE"


def touch_items(db: Database, item_ids: Collection[int]) -> None:
    db.run(f"{_TOUCH} id IN {json_list()}", [to_json(list(item_ids))])


def touch_linked(
    db: Database, thread_ids: Collection[int], lapsing_from: float | None = None
) -> None:
    db.run(
        f"""{_TOUCH} id IN (SELECT item_id FROM links WHERE thread_id IN {json_list()})
        AND (?2 IS NULL OR {lapse.current("+items", "?2")})""",
        [to_json(list(thread_ids)), lapsing_from],
    )


def touch_unlapsed(db: Database, now: float, *, or_flagged: bool = False) -> None:
    flagged = "OR id IN (SELECT item_id FROM flag_counts)" if or_flagged else ""
    db.run(f"{_TOUCH} {lapse.current('items', '?')} {flagged}", [now])


def latest(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(touched), 0) FROM items"))


def since(db: Database, touched: int) -> list[int]:
    """The ids of the items that were touched later, merged and withdrawn ones included."""
    return db.column("SELECT id FROM items WHERE touched > ?", [touched])
