"""Followers of the change log: each copies snapshots somewhere, in order, and keeps its position.

A position moves only after the follower has stored a batch. After a crash the same batch comes
again, so storing one twice must be harmless.
"""

from collections import defaultdict
from collections.abc import Callable

import msgspec

from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.store.database import Database, json_list, to_json

_BATCH = 500


class FollowerPosition(msgspec.Struct, frozen=True):
    claimed: int = 0
    """Snapshots up to this change are stored, or have been read in order to be."""
    done: int = 0
    mark: str | None = None
    """The follower's own name for its state at `done`, such as a commit id."""


class LoggedChange(msgspec.Struct, frozen=True):
    change: LogEntry
    states: dict[str, str | None]
    """By subject, such as `E42`. None for one that no longer exists."""
    former: dict[str, str | None]
    """The same subjects, as they were before."""


class Follower(msgspec.Struct, frozen=True):
    id: int
    """Its row in the table of positions."""

    def position(self, db: Database) -> FollowerPosition:
        row = db.row("SELECT change_id, done, head FROM journal_position WHERE id = ?", [self.id])
        return FollowerPosition(*row or ())

    def behind(self, db: Database) -> int | None:
        """The newest change that has a snapshot, if the follower has yet to reach it."""
        newest = db.value("SELECT max(change_id) FROM snapshots") or 0
        return newest if newest > self.position(db).done else None

    def catch_up(self, db: Database, store: Callable[[list[LoggedChange]], str | None]) -> None:
        """Hand each new batch to `store`, which returns the new mark. One caller at a time."""
        while batch := self._claim(db):
            self._move(db, batch[-1].change.id, store(batch))

    def start_again(self, db: Database) -> None:
        self._move(db, 0, None)

    def _move(self, db: Database, done: int, mark: str | None) -> None:
        move = "UPDATE journal_position SET done = ?, head = ? WHERE id = ?"
        with db.writing():
            db.run(move, [done, mark, self.id])

    def _claim(self, db: Database) -> list[LoggedChange]:
        """Read the next changes and say so in one step, so that restricting a note cannot race."""
        states: dict[int, dict[str, str | None]] = defaultdict(dict)
        former: dict[int, dict[str, str | None]] = defaultdict(dict)
        with db.writing():
            for change_id, subject, state, before in db.rows(
                f"""SELECT change_id, subject, state, (
                    SELECT state FROM snapshots WHERE subject = s.subject
                    AND change_id < s.change_id ORDER BY change_id DESC LIMIT 1)
                FROM snapshots s WHERE change_id IN (
                    SELECT DISTINCT change_id FROM snapshots WHERE change_id > ?
                    ORDER BY 1 LIMIT {_BATCH}) ORDER BY 1, 2""",
                [self.position(db).done],
            ):
                states[change_id][subject], former[change_id][subject] = state, before
            if not states:
                return []
            db.run(
                """INSERT INTO journal_position (id, change_id) VALUES (?1, ?2)
                ON CONFLICT DO UPDATE SET change_id = max(change_id, ?2)""",
                [self.id, max(states)],
            )
        listed = f"c.id IN {json_list()} ORDER BY c.id"
        return [
            LoggedChange(change, states[change.id], former[change.id])
            for change in change_history.select(db, listed, [to_json(list(states))])
        ]


JOURNAL = Follower(1)
