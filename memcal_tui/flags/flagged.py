"""Reads the `flags` table: which messages are open for which items. `definition` writes it."""

from collections.abc import Collection
from typing import Literal

import msgspec

from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

Link = Literal["strong", "possible", "checked"]
"""`checked` is a flag that only the assistant has cleared."""

_SELECT = "SELECT f.message_id, f.item_id, f.thread_id, f.link FROM"


class Flag(msgspec.Struct, frozen=True):
    message_id: int
    item_id: int
    thread_id: int
    link: Link


def on_messages(db: Database, message_ids: Collection[int]) -> list[Flag]:
    rows = db.rows(
        f"{_SELECT} flags f WHERE message_id IN {json_list()}", [to_json(list(message_ids))]
    )
    return [Flag(*row) for row in rows]


def on_item(db: Database, item_id: int, limit: int = -1) -> list[Flag]:
    """Strong ones, then checked, then possible; of each, the oldest first."""
    rows = db.rows(
        f"""{_SELECT} flags f WHERE item_id = ?
        ORDER BY link != 'strong', link = 'possible', message_id LIMIT ?""",
        [item_id, limit],
    )
    return [Flag(*row) for row in rows]


def count_on_item(db: Database, item_id: int) -> int:
    return int(db.value("SELECT count(*) FROM flags WHERE item_id = ?", [item_id]))


def in_force(db: Database, now: float) -> list[Flag]:
    """Every flag, except a checked one whose item has lapsed."""
    rows = db.rows(
        f"""{_SELECT} items i CROSS JOIN flags f ON f.item_id = i.id
        WHERE i.id IN (SELECT item_id FROM flag_counts)
        AND ({lapse.current("+i", "?")} OR f.link != 'checked')""",
        [now],
    )
    return [Flag(*row) for row in rows]


def items_flagged_by(db: Database, message_ids: Collection[int]) -> set[int]:
    return {flag.item_id for flag in on_messages(db, message_ids)}


def newest_message(db: Database, item_id: int) -> int | None:
    """The last that raised a strong or possible flag."""
    newest = "SELECT max(message_id) FROM flags WHERE item_id = ? AND link != 'checked'"
    message_id: int | None = db.value(newest, [item_id])
    return message_id
