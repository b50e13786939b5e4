"""Holes: something that an item rests on went unread. Only the owner's review closes one.

Call inside a write transaction, and before removing any flag that the hole stands in for.
"""

from collections.abc import Collection
from typing import Literal

import msgspec

from memcal_tui.flags import links, touches
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

Cause = Literal[
    "excluded",
    "purged",
    "expired",
    "unreadable",
    "restored",
    "re-added",
    "cut-off",
    "stale file",
    "undated",
]
IN_WORDS: dict[Cause, str] = {
    "excluded": "messages that could bear on it were excluded",
    "purged": "messages that could bear on it were purged",
    "expired": "disappearing messages that could bear on it expired unreviewed",
    "unreadable": "something in its thread or calendar entry could not be read",
    "restored": "a backup was restored, and later news may be lost",
    "re-added": "its source was set up again, and changes in between may be missing",
    "cut-off": "unreviewed messages that could bear on it were filed as history",
    "stale file": "the file that it comes from went out of date or was removed",
    "undated": "one of its messages was edited or deleted while nothing was collected",
}
"""Fixed words, so that a hole can give away nothing that is hidden."""


class Hole(msgspec.Struct, frozen=True):
    id: int
    item_id: int
    cause: Cause


def open_in_threads(
    db: Database, now: float, thread_ids: Collection[int], cause: Cause, since: float | None = None
) -> None:
    """For every item that is linked to one of these threads."""
    open_for_items(db, now, links.linked_items(db, thread_ids), cause, since)


def open_for_items(
    db: Database, now: float, item_ids: Collection[int], cause: Cause, since: float | None = None
) -> None:
    """An item that is still flagged gets one; another only if it lapsed after the hole began.

    `since` is that beginning, where it was earlier than now.
    """
    opened = db.column(
        f"""INSERT INTO holes (item_id, cause, at) SELECT e.id, ?2, ?3 FROM items e
        WHERE e.id IN {json_list("?1")} AND ({lapse.current("e", "?4")}
            OR EXISTS (SELECT 1 FROM flag_counts WHERE item_id = e.id AND link != 'checked')
            OR EXISTS (SELECT 1 FROM changes WHERE item_id = e.id AND state = 'open'
                AND outcome = 'proposed' AND {lapse.current("e", "at")}))
        AND NOT EXISTS (SELECT 1 FROM holes WHERE item_id = e.id AND cause = ?2 AND active)
        RETURNING item_id""",
        [to_json(list(item_ids)), cause, now, min(now, since or now)],
    )
    if opened:
        touches.touch_items(db, opened)


def open_past_lapse(db: Database, now: float, message_ids: Collection[int], cause: Cause) -> None:
    """For lapsed items that are still flagged, when unreviewed messages of their threads are lost.

    Those raise no flag yet, but would once the earlier news had moved the item to a later date.
    """
    item_ids = db.column(
        f"""SELECT DISTINCT e.id FROM backlog b CROSS JOIN links l ON l.thread_id = b.thread_id
        CROSS JOIN items e ON e.id = l.item_id
        WHERE b.message_id IN {json_list()} AND {lapse.lapsed("e", "?")}""",
        [to_json(list(message_ids)), now],
    )
    open_for_items(db, now, item_ids, cause)


def active(db: Database, item_ids: Collection[int] | None = None) -> list[Hole]:
    """Of these items, or of all."""
    rows = db.rows("SELECT id, item_id, cause FROM holes INDEXED BY holes_open WHERE active")
    return [Hole(*row) for row in sorted(rows) if item_ids is None or row[1] in item_ids]
