"""Small tallies of the last days, from which the app draws its pictures."""

from collections import Counter
from collections.abc import Iterable

from memcal_tui.clock import DAY, HOUR
from memcal_tui.config import collect_interval
from memcal_tui.store.database import Database

_KEPT_SECONDS = 8 * DAY


def count_messages(db: Database, source: int, now: float, sent: Iterable[float]) -> None:
    oldest = now - _KEPT_SECONDS
    hours = Counter(int(min(at, now) // HOUR) * HOUR for at in sent if at > oldest)
    db.run_many(
        """INSERT INTO hour_counts (hour, source_id, messages) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET messages = messages + excluded.messages""",
        [(hour, source, messages) for hour, messages in hours.items()],
    )
    db.run("DELETE FROM hour_counts WHERE hour < ?", [oldest - HOUR])


def note_pass(db: Database, source: int, began: float, ended: float) -> None:
    """A pass vouches for its source until the next is due."""
    span = {"source": source, "began": began, "until": ended + collect_interval()}
    extended = db.run(
        """UPDATE checked_spans SET until = :until
        WHERE source_id = :source AND since <= :began AND until >= :began - 60""",
        span,
    )
    if not extended.rowcount:
        db.run("INSERT OR REPLACE INTO checked_spans VALUES (:source, :began, :until)", span)
        db.run("DELETE FROM checked_spans WHERE until < ?", [began - _KEPT_SECONDS])
