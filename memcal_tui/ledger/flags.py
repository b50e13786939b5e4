"""The one definition of a flag and of the backlog. Whatever could alter either refreshes here."""

from collections.abc import Collection
from functools import cache

from memcal_tui.store.database import Database, Parameters, each, to_json

_LISTED = f"IN {each(':messages')}"
_RANGE = "BETWEEN :first AND :last"
_REVIEW = "SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active"
_FOR_EVENT = "(r.event_id = e.id OR r.event_id IS NULL)"
_EVENT_STANDS = "(SELECT plan IS NOT NULL OR merged_into FROM events WHERE id = r.event_id)"
_LIVE = "e.lapses_at >= :now AND (:event IS NULL OR e.id = :event) AND NOT m.hidden"


@cache
def _flag_statements(messages: str) -> tuple[str, ...]:
    insert = "INSERT OR IGNORE INTO flags (message_id, event_id, thread_id, link)"
    return (
        f"""{insert} SELECT m.id, e.id, m.thread_id, 'strong' FROM messages m
        CROSS JOIN links l ON l.thread_id = m.thread_id CROSS JOIN events e ON e.id = l.event_id
        WHERE m.id {messages} AND {_LIVE}
        AND (m.sent_at > l.since_time
             OR (m.id >= l.since_message AND (NOT m.history OR m.sent_at = l.since_time)))
        AND NOT EXISTS ({_REVIEW} AND {_FOR_EVENT})""",
        f"""{insert} SELECT m.id, e.id, m.thread_id, 'possible' FROM nominations n
        CROSS JOIN messages m ON m.id = n.message_id CROSS JOIN events e ON e.id = n.event_id
        WHERE n.message_id {messages} AND {_LIVE} AND NOT m.history
        AND NOT EXISTS ({_REVIEW} AND {_FOR_EVENT})""",
        f"""{insert} SELECT m.id, e.id, m.thread_id, 'checked' FROM reviews a
        CROSS JOIN messages m ON m.id = a.message_id CROSS JOIN events e ON e.id = a.event_id
        WHERE a.message_id {messages} AND a.active AND a.reviewer = 'assistant' AND {_LIVE}
        AND NOT EXISTS ({_REVIEW} AND {_FOR_EVENT} AND r.reviewer != 'assistant')""",
    )


_UNREVIEWED = f"""NOT m.history AND NOT m.hidden AND m.kind != 'turn'
    AND NOT EXISTS ({_REVIEW} AND r.event_id IS NULL)
    AND (NOT EXISTS ({_REVIEW} AND r.concerned AND {_EVENT_STANDS}) OR EXISTS (
        SELECT 1 FROM flags f CROSS JOIN events e ON e.id = f.event_id
        WHERE f.message_id = m.id AND f.link != 'checked' AND e.lapses_at >= :now))"""


def admit(db: Database, now: float, first: int, last: int) -> None:
    """Open the messages that have just arrived."""
    _insert(db, _RANGE, {"now": now, "event": None, "first": first, "last": last})


def refresh(db: Database, now: float, messages: Collection[int], event: int | None = None) -> None:
    """Recompute these messages' place in the backlog, and their flags on one event or on all."""
    if not messages:
        return
    values = {"now": now, "event": event, "messages": to_json(list(messages))}
    db.run(
        f"DELETE FROM flags WHERE message_id {_LISTED} AND (:event IS NULL OR event_id = :event)",
        values,
    )
    _insert(db, _LISTED, values)
    # Only rows that really leave are deleted, so that a thread that stays open keeps its rung.
    db.run(
        f"""DELETE FROM backlog WHERE message_id {_LISTED} AND NOT EXISTS (
            SELECT 1 FROM messages m WHERE m.id = backlog.message_id
            AND m.thread_id = backlog.thread_id AND {_UNREVIEWED})""",
        values,
    )


def refresh_event(db: Database, now: float, event: int) -> None:
    """After its links changed, or it lapsed or came back."""
    messages = db.column(
        """SELECT message_id FROM flags WHERE event_id = :event
        UNION SELECT message_id FROM nominations WHERE event_id = :event
        UNION SELECT message_id FROM citations WHERE event_id = :event
        UNION SELECT m.id FROM links l CROSS JOIN messages m ON m.thread_id = l.thread_id
        WHERE l.event_id = :event AND (m.sent_at >= l.since_time OR m.id >= l.since_message)""",
        {"event": event},
    )
    refresh(db, now, messages, event)


def sweep(db: Database, now: float) -> None:
    """Drop the flags of lapsed events. Readers ignore them already; this keeps the tables small."""
    lapsed = db.column(
        """SELECT DISTINCT f.message_id FROM events e CROSS JOIN flags f ON f.event_id = e.id
        WHERE e.id IN (SELECT event_id FROM flag_counts) AND coalesce(e.lapses_at, 0) < ?""",
        [now],
    )
    refresh(db, now, lapsed)


def _insert(db: Database, messages: str, values: Parameters) -> None:
    for statement in _flag_statements(messages):
        db.run(statement, values)
    db.run(
        f"""INSERT OR IGNORE INTO backlog (message_id, thread_id)
        SELECT m.id, m.thread_id FROM messages m WHERE m.id {messages} AND {_UNREVIEWED}""",
        values,
    )
