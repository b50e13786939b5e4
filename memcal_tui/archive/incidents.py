"""Records what went wrong, for dream to mine. Call inside a write transaction."""

from typing import Literal

from memcal_tui.archive import messages
from memcal_tui.clock import DAY, HOUR
from memcal_tui.store.database import Database

Kind = Literal[
    "stale_answer",
    "false_update",
    "refused_write",
    "rejected_write",
    "source_failure",
    "failed_prefetch",
    "unforeseen_change",
]
_INSERT = "INSERT INTO incidents (at, kind, subject, occasion, failed) VALUES (?, ?, ?, ?, ?)"


def failure(db: Database, at: float, kind: Kind, subject: str, occasion: str) -> None:
    db.run(_INSERT, [at, kind, subject, occasion, True])


def success(db: Database, at: float, kind: Kind, subject: str) -> None:
    """Kept only when it follows a failure of the same signature."""
    last = "SELECT failed FROM incidents WHERE kind = ? AND subject = ? ORDER BY id DESC LIMIT 1"
    if db.value(last, [kind, subject]):
        db.run(_INSERT, [at, kind, subject, "", False])


def last_success(db: Database, failure_id: int, after: float) -> int | None:
    """The newest success of that failure's signature that follows it, and is later than `after`."""
    found: int | None = db.value(
        """SELECT max(s.id) FROM incidents f CROSS JOIN incidents s
        ON (s.kind, s.subject) = (f.kind, f.subject) AND s.id > f.id
        WHERE f.id = ? AND NOT s.failed AND s.at > ?""",
        [failure_id, after],
    )
    return found


def conversation(db: Database, now: float) -> str:
    """Tool calls name no session: theirs is taken to be the last hour's latest, or else the day."""
    thread = messages.latest_conversation(db, now - HOUR)
    return f"T{thread}" if thread else f"day {int(now // DAY)}"
