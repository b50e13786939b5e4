"""Owns the table `curated`, and what the steps share: batches, logged changes, undos."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TypeVar

from sqlmodel import select

from memcal_tui.home import Home
from memcal_tui.memory.changes.change import Change
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.notes import note_store
from memcal_tui.store import orm
from memcal_tui.store.tables.item_tables import ChangeRow
from memcal_tui.store.tables.note_tables import CuratedRow

Rule = Literal["mine", "merge", "supersede", "synthesise", "contradict", "settle", "archive"]
Item = TypeVar("Item")
_ITEMS_A_TRANSACTION = 50
_IDS_NAMED = 12


class Curator:
    def __init__(self, home: Home) -> None:
        self.home, self.db, self.now = home, home.db, home.clock.now()
        self.lines: list[str] = []
        self._undone: dict[tuple[str, int], dict[int, float]] = {}

    def in_batches(self, items: Sequence[Item], act: Callable[["Curator", Item], None]) -> None:
        """`act` reads its notes afresh: the owner may have changed one since they were listed."""
        self._undone = {}
        undone = select(CuratedRow, ChangeRow.at).where(
            CuratedRow.change_id == ChangeRow.id, ChangeRow.state == "undone"
        )
        with orm.session(self.db) as session:
            for row, at in session.exec(undone):
                self._undone.setdefault((row.rule, row.note_id), {})[row.change_id] = at
        for first in range(0, len(items), _ITEMS_A_TRANSACTION):
            with self.db.writing():
                for item in items[first : first + _ITEMS_A_TRANSACTION]:
                    act(self, item)
            self.db.give_way()

    def undone(self, rule: Rule, note_id: int) -> dict[int, float]:
        """The changes of this rule to this note that the owner undid, and when each was made."""
        return self._undone.get((rule, note_id), {})

    def undone_for(self, rule: Rule, one: int, other: int) -> bool:
        return not self.undone(rule, one).keys().isdisjoint(self.undone(rule, other))

    @contextmanager
    def changing(
        self, rule: Rule, what: str, notes: Collection[int], evidence: Sequence[str] | None = None
    ) -> Iterator[Change]:
        """`what` holds ids, never a note's words: the note may be restricted one day."""
        reason = f"{rule}: {what} ({listed(evidence or self._evidence(notes))})"
        with changing(self.home, "dream", "curate", reason=reason) as change:
            self.db.run_many(
                "INSERT INTO curated (note_id, change_id, rule) VALUES (?, ?, ?)",
                [(note_id, change.id, rule) for note_id in notes],
            )
            yield change
        self.lines.append(f"C{change.id} {reason}")

    def _evidence(self, notes: Collection[int]) -> list[str]:
        """Newest first. What the owner typed is named by its change."""
        evidence = [piece for note_id in notes for piece in note_store.evidence(self.db, note_id)]
        evidence.sort(key=note_store.BY_TIME, reverse=True)
        return [piece.public_id or f"C{piece.change_id}" for piece in evidence]


def named(notes: Collection[int]) -> str:
    return listed([f"N{note_id}" for note_id in notes])


def listed(ids: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    rest = len(distinct) - _IDS_NAMED
    return ", ".join(distinct[:_IDS_NAMED]) + (f" and {rest} more" if rest > 0 else "")
