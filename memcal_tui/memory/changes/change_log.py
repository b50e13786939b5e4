"""The change log. A change records every cell that it overwrites, so that any can be undone."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, Literal

from memcal_tui.flags import definition, reviews
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import event_fold
from memcal_tui.memory.notes.note_model import unknown
from memcal_tui.store.database import from_json, to_json
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.item_tables import ChangeRow, EffectRow, SnapshotRow

Writer = Literal["owner", "assistant", "dream", "calendar"]

SNAPSHOTTERS = {
    "overrides": "memcal_tui.gate.thresholds:snapshot",
    "notes": "memcal_tui.memory.notes.note_fold:rebuild",
}
"""For a table, the `function(change, row)` that calls `change.snapshot` once a change has touched
that row. Given by name, so that an undo finds it in a process that never imported it."""


class Change:
    """A change being made. Use `changing`."""

    def __init__(self, home: Home, row: ChangeRow) -> None:
        self.db, self.now, self.writer = home.db, row.at, row.writer
        self.id = insert(self.db, row)
        self._events: set[int] = set()
        self._reopened: set[int] = set()
        self._rows: set[tuple[str, int]] = set()
        self._reviews: list[tuple[Collection[int], int | None]] = []

    def set(self, table: str, row: int, column: str, value: Any) -> None:
        """Overwrite one cell, in a way that undo can reverse."""
        old = self.db.value(f"SELECT {column} FROM {table} WHERE id = ?", [row])
        if old == value:
            return
        self.touches(table, row)
        self.db.run(f"UPDATE {table} SET {column} = ? WHERE id = ?", [value, row])
        effect = EffectRow(
            change_id=self.id,
            table_name=table,
            row_id=row,
            column_name=column,
            old=to_json(old),
            new=to_json(value),
        )
        insert(self.db, effect)
        if table == "reviews":
            self._reopened.add(self.db.value("SELECT message_id FROM reviews WHERE id = ?", [row]))
        elif table in ("claims", "citations"):
            self.alters(self.db.value(f"SELECT item_id FROM {table} WHERE id = ?", [row]))
        elif (table, column) == ("changes", "state"):
            # An open calendar proposal keeps its event from lapsing.
            by_calendar = "SELECT item_id FROM changes WHERE id = ? AND writer = 'calendar'"
            self.alters(self.db.value(by_calendar, [row]))
        elif (table, column) == ("items", "merged_into"):
            self._events.add(row)
            self.alters(old or value)
        elif (table, column) == ("notes", "merged_into") and value:
            self.touches(table, value)

    def touches(self, table: str, row: int) -> None:
        """Have the row snapshotted when the change ends. `set` does this; an insert must ask."""
        if table == "note_evidence":
            table, row = "notes", self.db.value(f"SELECT note_id FROM {table} WHERE id = ?", [row])
        if table not in SNAPSHOTTERS or (table, row) in self._rows:
            return
        self._rows.add((table, row))
        if table == "notes":
            standing = "SELECT restricted, merged_into FROM notes WHERE id = ?"
            restricted, kept = self.db.rows(standing, [row])[0]
            if restricted and self.writer != "owner":
                raise unknown(row)
            if kept:
                self.touches(table, kept)

    def deactivate(self, table: str, where: str, parameters: list[Any]) -> None:
        for row in self.db.column(f"SELECT id FROM {table} WHERE active AND {where}", parameters):
            self.set(table, row, "active", 0)

    def reverse(self, other: int) -> None:
        """Withdraw what another change added, and put back what it overwrote."""
        for table in ("claims", "citations", "reviews", "note_evidence"):
            self.deactivate(table, "change_id = ?", [other])
        for table, row, column, old, new in self.db.rows(
            """SELECT table_name, row_id, column_name, old, new FROM effects
            WHERE change_id = ? ORDER BY id DESC""",
            [other],
        ):
            # A cell that was written again since belongs to that later change.
            if self.db.value(f"SELECT {column} FROM {table} WHERE id = ?", [row]) == from_json(new):
                self.set(table, row, column, from_json(old))

    def alters(self, event: int | None) -> None:
        if event is not None:
            self._events.add(events.surviving(self.db, event)[0])

    def reviews(self, messages: Collection[int], event: int | None) -> None:
        if messages:
            self._reviews.append((messages, event))

    def snapshot(self, subject: str, state: str | None) -> None:
        """What the journal should hold for an event, note or file after this change."""
        insert(self.db, SnapshotRow(change_id=self.id, subject=subject, state=state))

    def finish(self) -> None:
        for event in sorted(self._events):
            self.snapshot(f"E{event}", event_fold.rebuild(self.db, self.now, event))
        for table, row in sorted(self._rows):
            resolve_name(SNAPSHOTTERS[table])(self, row)
        for messages, reviewed_for in self._reviews:
            reviews.record(self.db, self.now, self.id, messages, reviewed_for, self.writer)
        definition.refresh(self.db, self.now, self._reopened)


@contextmanager
def changing(home: Home, writer: Writer, kind: str, **columns: Any) -> Iterator[Change]:
    """One entry of the log, with all that follows from it, in one transaction."""
    with home.db.writing():
        change = Change(home, ChangeRow(at=home.clock.now(), writer=writer, kind=kind, **columns))
        yield change
        change.finish()
