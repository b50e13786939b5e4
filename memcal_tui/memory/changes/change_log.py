"""Opens an entry of the change log, and updates what is derived from the rows that it touched."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from memcal_tui.flags import definition, reviews
from memcal_tui.home import Home
from memcal_tui.memory import overrides
from memcal_tui.memory.changes.change import Change, Writer
from memcal_tui.memory.items import claims, item_fold
from memcal_tui.memory.notes import note_follower
from memcal_tui.store.database import Database


def _snapshot_overrides(change: Change) -> None:
    if change.touched["overrides"]:
        change.snapshot("overrides", overrides.as_text(overrides.overrides(change.db)) or None)


def _refresh_flags(db: Database, changes: list[Change], new_items: set[int]) -> None:
    """Once for all of them."""
    now, item_ids = changes[-1].now, set[int | None](new_items)
    stale = definition.bearing_on(db, now, new_items) if new_items else []
    for change in changes:
        for message_ids, item_id in change.reviewed:
            reviews.insert(db, change.now, change.id, message_ids, item_id, change.writer)
            item_ids.add(item_id)
            stale += message_ids
        for review_id in change.touched["reviews"]:
            item_ids.add(None)
            stale.append(reviews.message_of(db, review_id))
    definition.refresh(db, now, stale, item_ids.pop() if len(item_ids) == 1 else None)


class ChangeBatch:
    """Changes in one transaction whose items are folded, and flags refreshed, all together.

    Until then an item reads as it did before, so call `finish_for` before reading one.
    """

    def __init__(self, home: Home) -> None:
        self._home, self._db = home, home.db
        self._changes: list[Change] = []
        self._keep_plan: dict[int | None, bool] = {}
        """For each item that has changes here, whether they all leave its fields alone."""

    def begin(self, writer: Writer, kind: str, **columns: Any) -> Change:
        item_id, keeps = (
            columns.get("item_id"),
            kind == "link" or columns.get("outcome") == "proposed",
        )
        # Each change gets a snapshot of its own, but links and proposals leave it as it was.
        if not (keeps and self._keep_plan.get(item_id)):
            self.finish_for(item_id)
        self._keep_plan[item_id] = keeps
        self._changes.append(Change(self._db, self._home.clock.now(), writer, kind=kind, **columns))
        return self._changes[-1]

    def finish_for(self, item_id: int | None) -> None:
        if item_id in self._keep_plan:
            self.finish()

    def finish(self) -> None:
        """The steps are named here and not registered, so that every process takes the same."""
        changes, self._changes, self._keep_plan = self._changes, [], {}
        if not changes:
            return
        claims.store(self._db, [row for change in changes for row in change.claims])
        new_items = item_fold.follow(self._db, changes)
        for change in changes:
            note_follower.follow(change)
            _snapshot_overrides(change)
        _refresh_flags(self._db, changes, new_items)


@contextmanager
def batching(home: Home) -> Iterator[ChangeBatch]:
    """All of its changes or none: do not catch an error that leaves one half made."""
    with home.db.writing():
        batch = ChangeBatch(home)
        yield batch
        batch.finish()


@contextmanager
def changing(
    home: Home, writer: Writer, kind: str, batch: ChangeBatch | None = None, **columns: Any
) -> Iterator[Change]:
    """One entry of the log, with all that follows from it, in one transaction."""
    with nullcontext(batch) if batch else batching(home) as opened:
        yield opened.begin(writer, kind, **columns)
