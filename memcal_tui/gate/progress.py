"""How far the gate has come: its one row of state, and the items that it has seen."""

import msgspec

from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

_STATE = "SELECT touched, last_turn, tidied_at, possible, notice, overrides_file FROM gate_state"
_DUE = f"""SELECT s.touched != (SELECT coalesce(max(touched), 0) FROM items),
        EXISTS (SELECT 1 FROM unscored) OR EXISTS (SELECT 1 FROM unrouted),
        EXISTS (SELECT 1 FROM items i
            WHERE {lapse.current("i", "s.tidied_at")} AND {lapse.lapsed("i")}),
        EXISTS (SELECT 1 FROM gate_items WHERE searched = 0)
    FROM gate_state s"""


class GateState(msgspec.Struct, frozen=True):
    touched: int
    """The last write to the items that it has noticed."""
    last_turn: int
    tidied_at: float
    possible: float
    notice: float
    overrides_file: str


class DueWork(msgspec.Struct, frozen=True):
    item_touched: bool
    queued: bool
    item_lapsed: bool
    """Since the last tidying."""
    item_unsearched: bool


def state(db: Database) -> GateState:
    return GateState(*db.rows(_STATE)[0])


def update(db: Database, **columns: float | str) -> None:
    assigned = ", ".join(f"{column} = :{column}" for column in columns)
    db.run(f"UPDATE gate_state SET {assigned}", columns)


def due_work(db: Database, now: float) -> DueWork:
    """One query, since every turn asks."""
    return DueWork(*db.rows(_DUE, {"now": now})[0])


def seen_items(db: Database) -> list[int]:
    return db.column("SELECT item_id FROM gate_items")


def newest_item(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(item_id), 0) FROM gate_items"))


def digests(db: Database, item_ids: list[int]) -> dict[int, int]:
    """Of each item's profile when it was last seen."""
    listed = f"SELECT item_id, digest FROM gate_items WHERE item_id IN {json_list()}"
    return dict(db.rows(listed, [to_json(item_ids)]))


def record_seen(db: Database, changed: dict[int, int], gone: list[int], touched: int) -> None:
    """`changed` has the new digests. The backlog is yet to be searched for those items."""
    db.run(f"DELETE FROM gate_items WHERE item_id IN {json_list()}", [to_json(gone)])
    db.run_many(
        "INSERT OR REPLACE INTO gate_items (item_id, digest, searched) VALUES (?, ?, 0)",
        changed.items(),
    )
    update(db, touched=touched)


def unsearched(db: Database) -> dict[int, int]:
    """Digests, by item."""
    return dict(db.rows("SELECT item_id, digest FROM gate_items WHERE searched = 0"))


def record_searched(db: Database, searched: dict[int, int]) -> None:
    """An item whose digest has changed meanwhile stays unsearched."""
    db.run_many(
        "UPDATE gate_items SET searched = 1 WHERE item_id = ? AND digest = ?", searched.items()
    )
