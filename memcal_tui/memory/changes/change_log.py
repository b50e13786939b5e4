"""Opens an entry of the change log, and updates what is derived from the rows that it touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memcal_tui.flags import definition, reviews
from memcal_tui.home import Home
from memcal_tui.memory import overrides
from memcal_tui.memory.changes.change import Change, Writer
from memcal_tui.memory.items import item_fold
from memcal_tui.memory.notes import note_follower


def _snapshot_overrides(change: Change) -> None:
    if change.touched["overrides"]:
        change.snapshot("overrides", overrides.as_text(overrides.overrides(change.db)) or None)


def _refresh_flags(change: Change) -> None:
    db = change.db
    for message_ids, item_id in change.reviewed:
        reviews.record(db, change.now, change.id, message_ids, item_id, change.writer)
    reopened = {reviews.message_of(db, review_id) for review_id in change.touched["reviews"]}
    definition.refresh(db, change.now, reopened)


_AFTER_EACH_CHANGE = (item_fold.follow, note_follower.follow, _snapshot_overrides, _refresh_flags)
"""Imported here and not registered, so that an undo does the same in every process."""


@contextmanager
def changing(home: Home, writer: Writer, kind: str, **columns: Any) -> Iterator[Change]:
    """One entry of the log, with all that follows from it, in one transaction."""
    with home.db.writing():
        change = Change(home.db, home.clock.now(), writer, kind=kind, **columns)
        yield change
        for follow in _AFTER_EACH_CHANGE:
            follow(change)
