"""Forgets what no flag, undo or calibration can need. A reopened message is scored afresh."""

from memcal_tui.archive import messages
from memcal_tui.flags import nominations, reviews
from memcal_tui.gate import progress, stored_scores
from memcal_tui.gate.thresholds import REMEMBERED_SECONDS
from memcal_tui.store.database import Database


def tidy(db: Database, now: float) -> None:
    with db.writing():
        nominations.drop_orphans(db)
        idle = nominations.idle(db, now)
        message_ids = [nomination.message_id for nomination in idle]
        forgotten = _forgotten(db, now, message_ids)
        # Neither a turn nor a lapsed item is scored again, so those stay for an undo.
        rows = messages.by_ids(db, message_ids, hidden_too=True, chars=0)
        rescorable = {message.id for message in rows if message.kind != "turn"}
        nominations.drop(
            db,
            [
                old
                for old in idle
                if old.message_id in forgotten or (old.is_current and old.message_id in rescorable)
            ],
        )
    with db.writing():
        stored_scores.delete(db, _forgotten(db, now, stored_scores.out_of_backlog(db)))
        progress.update(db, tidied_at=now)


def _forgotten(db: Database, now: float, message_ids: list[int]) -> set[int]:
    """Those that neither arrived nor were reviewed within the remembered time."""
    oldest = now - REMEMBERED_SECONDS
    unreviewed = reviews.none_since(db, message_ids, oldest)
    rows = messages.by_ids(db, unreviewed, hidden_too=True, chars=0)
    return {message.id for message in rows if message.arrived_at <= oldest}
