"""Finds, in the change log, messages that others have dealt with and that dream must still read."""

from memcal_tui.brief.agenda import touching
from memcal_tui.dream.review.plan_similarity import MOVED_WITHIN, alike
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.plans import recurrence
from memcal_tui.store.database import Database

CLOSED = """EXISTS (SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active
    AND r.item_id IS NULL AND r.reviewer != 'assistant')"""
"""SQL for whether dream has reviewed message `m`, or the owner dismissed it."""


def catch_up(home: Home) -> None:
    db = home.db
    with db.reading():
        last, found = db.value("SELECT coalesce(max(id), 0) FROM changes"), not_yet_queued(home)
    with db.writing():
        db.run_many("INSERT OR IGNORE INTO dream_queue VALUES (?)", [(each,) for each in found])
        db.run(
            f"""DELETE FROM dream_queue WHERE EXISTS (
                SELECT 1 FROM messages m WHERE m.id = message_id AND {CLOSED})"""
        )
        db.run("INSERT OR REPLACE INTO dream_position VALUES (1, ?)", [last])


def not_yet_queued(home: Home) -> list[int]:
    after = home.db.value("SELECT change_id FROM dream_position") or 0
    # A calendar entry is copied exactly, but the mail around an invitation can say more.
    covered = home.db.column(
        """SELECT DISTINCT m.id FROM changes c
        CROSS JOIN json_each(c.covers) covered CROSS JOIN messages m ON m.id = covered.value
        WHERE c.id > ? AND NOT m.history AND (c.writer = 'assistant'
            OR (c.writer = 'owner' AND c.kind IN ('add', 'correct') AND m.kind != 'calendar')
            OR (c.writer = 'calendar' AND m.kind = 'message'))""",
        [after],
    )
    return covered + _entries_with_a_twin(home, after)


def _entries_with_a_twin(home: Home, after: int) -> list[int]:
    """New calendar entries that may be a plan already known from messages."""
    db, now, zone = home.db, home.clock.now(), home.clock.zone
    copied = _copied_since(db, after)
    found = set()
    for known in events.select(db, "lapses_at >= ? AND +uid IS NULL", [now]) if copied else ():
        at, _ = recurrence.span(recurrence.nearest(known.plan, now, zone), zone)
        for near in touching(db, max(at - MOVED_WITHIN, now), at + MOVED_WITHIN):
            if near.id in copied and alike(known.plan, near.plan, now, zone):
                found.add(copied[near.id])
    return sorted(found)


def _copied_since(db: Database, after: int) -> dict[int, int]:
    return dict(
        db.rows(
            """SELECT item_id, covers ->> 0 FROM changes
            WHERE id > ? AND writer = 'calendar' AND kind = 'add'""",
            [after],
        )
    )
