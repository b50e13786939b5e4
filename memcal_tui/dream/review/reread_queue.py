"""Finds, in the change log, messages that others have dealt with and that dream must still read."""

from collections.abc import Collection

from memcal_tui.dream.review.plan_similarity import MOVED_WITHIN, alike
from memcal_tui.flags import reviews
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import recent_changes
from memcal_tui.memory.events.event_listing import touching
from memcal_tui.plans import recurrence
from memcal_tui.store import lapse, orm
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.tables.dream_tables import DreamPositionRow


def closed(db: Database, message_ids: Collection[int]) -> set[int]:
    """Those that were reviewed for every item. The assistant's word alone closes none."""
    return reviews.dismissed(db, message_ids, ("owner", "dream", "calendar"))


def queued(db: Database) -> list[int]:
    return db.column("SELECT message_id FROM dream_queue")


def remove(db: Database, message_ids: Collection[int]) -> None:
    db.run(
        f"DELETE FROM dream_queue WHERE message_id IN {json_list()}", [to_json(list(message_ids))]
    )


def catch_up(home: Home) -> None:
    db = home.db
    with db.reading():
        last, found = recent_changes.last_change_id(db), not_yet_queued(home)
    with db.writing(), orm.session(db) as session:
        db.run(
            f"INSERT OR IGNORE INTO dream_queue SELECT value FROM {json_list()}", [to_json(found)]
        )
        remove(db, closed(db, queued(db)))
        session.merge(DreamPositionRow(id=1, change_id=last))


def not_yet_queued(home: Home) -> list[int]:
    with orm.session(home.db) as session:
        position = session.get(DreamPositionRow, 1)
    after = position.change_id if position else 0
    # A calendar entry is copied exactly, but the mail around an invitation can say more.
    covered = home.db.column(
        """SELECT DISTINCT m.id FROM changes c
        CROSS JOIN json_each(c.covers) covered CROSS JOIN messages m ON m.id = covered.value
        WHERE c.id > ? AND NOT m.history AND (c.writer = 'assistant'
            OR (c.writer = 'owner' AND c.kind IN ('add', 'correct') AND m.kind != 'calendar')
            OR (c.writer = 'calendar' AND m.kind = 'message')
            OR (c.kind = 'review' AND c.reason = ?))""",
        [after, reviews.SKIPPED],
    )
    return covered + _entries_with_a_twin(home, after)


def _entries_with_a_twin(home: Home, after: int) -> list[int]:
    """New calendar entries that may be a plan already known from messages."""
    db, now, zone = home.db, home.clock.now(), home.clock.zone
    copied = recent_changes.added_since(db, after, "calendar")
    found = set()
    from_messages = f"{lapse.current('items', '?')} AND +uid IS NULL"
    for known in events.select(db, from_messages, [now]) if copied else ():
        at, _ = recurrence.span(recurrence.nearest(known.plan, now, zone), zone)
        for near in touching(db, max(at - MOVED_WITHIN, now), at + MOVED_WITHIN):
            if near.id in copied and alike(known.plan, near.plan, now, zone):
                found.add(copied[near.id])
    return sorted(found)
