"""What the steps share: short transactions, one change for each act, and the owner's undos."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TypeVar

from memcal_tui.home import Home
from memcal_tui.memory.changes.change_log import Change, changing
from memcal_tui.store.database import json_list, to_json

Rule = Literal["mine", "merge", "supersede", "synthesise", "contradict", "settle", "archive"]
Item = TypeVar("Item")
_ITEMS_A_TRANSACTION = 50
_IDS_NAMED = 12


class Curator:
    def __init__(self, home: Home) -> None:
        self.home, self.db, self.now = home, home.db, home.clock.now()
        self.lines: list[str] = []
        self._undone: dict[tuple[str, int], dict[int, float]] = {}

    def each(self, items: Sequence[Item], act: Callable[["Curator", Item], None]) -> None:
        """`act` reads its notes afresh: the owner may have changed one since they were listed."""
        self._undone = {}
        for rule, note, change, at in self.db.rows(
            """SELECT k.rule, k.note_id, c.id, c.at FROM curated k
            CROSS JOIN changes c ON c.id = k.change_id WHERE c.state = 'undone'"""
        ):
            self._undone.setdefault((rule, note), {})[change] = at
        for first in range(0, len(items), _ITEMS_A_TRANSACTION):
            with self.db.writing():
                for item in items[first : first + _ITEMS_A_TRANSACTION]:
                    act(self, item)
            self.db.give_way()

    def undone(self, rule: Rule, note: int) -> dict[int, float]:
        """The changes of this rule to this note that the owner undid, and when each was made."""
        return self._undone.get((rule, note), {})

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
                [(note, change.id, rule) for note in notes],
            )
            yield change
        self.lines.append(f"C{change.id} {reason}")

    def _evidence(self, notes: Collection[int]) -> list[str]:
        """Newest first. What the owner typed is named by its change."""
        return self.db.column(
            f"""SELECT coalesce('M' || message_id, 'I' || incident_id, 'C' || change_id)
            FROM note_evidence WHERE active AND note_id IN (
                SELECT value FROM json_each(?1) UNION ALL
                SELECT id FROM notes WHERE merged_into IN {json_list("?1")})
            ORDER BY at DESC, id DESC""",
            [to_json(list(notes))],
        )


def named(notes: Collection[int]) -> str:
    return listed([f"N{note}" for note in notes])


def listed(ids: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    rest = len(distinct) - _IDS_NAMED
    return ", ".join(distinct[:_IDS_NAMED]) + (f" and {rest} more" if rest > 0 else "")
