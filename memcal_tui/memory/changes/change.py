"""A change being made. It records every cell that it overwrites, so that it can be undone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from memcal_tui.store.database import Database, Row, to_json

Writer = Literal["owner", "assistant", "dream", "calendar"]


class Cell(NamedTuple):
    row_id: int
    column: str
    old: Any
    new: Any


class Change:
    """Made by `change_log.changing`, which then brings all that it touched up to date."""

    def __init__(self, db: Database, now: float, writer: Writer, **columns: Any) -> None:
        self.db, self.now, self.writer = db, now, writer
        given = {column: value for column, value in columns.items() if value is not None}
        self.id = db.insert("changes", at=now, writer=writer, **given)
        self.cells: dict[str, list[Cell]] = defaultdict(list)
        """What it overwrote, by table."""
        self.touched: dict[str, set[int]] = defaultdict(set)
        """The ids of the rows that it overwrote or added to, by table."""
        self.reviewed: list[tuple[Collection[int], int | None]] = []
        self.claims: list[Row] = []
        """Made by `claims.row`, and stored when the change ends."""

    def set(self, table: str, row_id: int, column: str, value: Any) -> None:
        """Overwrite one cell, in a way that undo can reverse."""
        old = self.db.value(f"SELECT {column} FROM {table} WHERE id = ?", [row_id])
        if old == value:
            return
        self.db.run(f"UPDATE {table} SET {column} = ? WHERE id = ?", [value, row_id])
        self.db.insert(
            "effects",
            change_id=self.id,
            table_name=table,
            row_id=row_id,
            column_name=column,
            old=to_json(old),
            new=to_json(value),
        )
        self.cells[table].append(Cell(row_id, column, old, value))
        self.touches(table, row_id)

    def touches(self, table: str, row_id: int) -> None:
        """Have the row folded again when the change ends. `set` does this; an insert must ask."""
        self.touched[table].add(row_id)

    def deactivate(self, table: str, where: str, parameters: list[Any]) -> None:
        active = f"SELECT id FROM {table} WHERE active AND {where}"
        for row_id in self.db.column(active, parameters):
            self.set(table, row_id, "active", 0)

    def cite(self, item_id: int | None, quotes: Iterable[tuple[int, str]], *, active: bool) -> None:
        """`quotes` are message ids with their words. An active one links its thread to the item."""
        for message_id, quote in quotes:
            self.db.insert(
                "citations",
                change_id=self.id,
                item_id=item_id,
                message_id=message_id,
                quote=quote,
                active=int(active),
            )
            if item_id and active:
                self.touches("items", item_id)

    def reviews(self, message_ids: Collection[int], item_id: int | None) -> None:
        """Mark the messages reviewed for one item or, with None, for all."""
        if message_ids:
            self.reviewed.append((message_ids, item_id))

    def snapshot(self, subject: str, state: str | None) -> None:
        """What the journal should hold for an item, note or file after this change."""
        store_snapshots(self.db, [(self.id, subject, state)])


def store_snapshots(db: Database, rows: Sequence[tuple[int, str, str | None]]) -> None:
    db.insert_rows("INSERT INTO snapshots (change_id, subject, state)", "(?, ?, ?)", rows)
