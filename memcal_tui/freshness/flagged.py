"""Counts what is open, for each event and in the backlog. The cost follows only what is open."""

import msgspec

from memcal_tui.store.database import Database, from_json


class ThreadCount(msgspec.Struct, frozen=True, array_like=True):
    thread: int
    name: str
    messages: int


class Flags(msgspec.Struct):
    strong: list[ThreadCount] = []
    possible: list[ThreadCount] = []
    checked: list[ThreadCount] = []
    """Cleared by the assistant alone."""

    @property
    def raised(self) -> bool:
        return bool(self.strong or self.possible)


def total(threads: list[ThreadCount]) -> int:
    return sum(thread.messages for thread in threads)


def by_event(db: Database, now: float) -> dict[int, Flags]:
    """Each list has its busiest thread first."""
    found: dict[int, Flags] = {}
    # One row, because the driver gives up the interpreter for each: beside a busy collector,
    # getting it back costs more than the query.
    counts = db.value(
        """SELECT json_group_array(json_array(f.event_id, f.link, f.thread_id, t.name, f.messages))
        FROM flag_counts f CROSS JOIN events e ON e.id = f.event_id
        CROSS JOIN threads t ON t.id = f.thread_id WHERE e.lapses_at >= ?""",
        [now],
    )
    for event, link, thread, name, messages in sorted(from_json(counts), key=lambda row: -row[4]):
        flags = found.get(event) or found.setdefault(event, Flags())
        getattr(flags, link).append(ThreadCount(thread, name, messages))
    return found


def backlog_size(db: Database) -> tuple[int, int]:
    """Messages, and the threads that they are in."""
    messages, threads = db.rows("SELECT coalesce(sum(messages), 0), count(*) FROM open_threads")[0]
    return messages, threads


def on_notice(db: Database, limit: int) -> list[ThreadCount]:
    """The threads most likely to hold a new plan."""
    rows = db.rows(
        """SELECT t.id, t.name, o.messages FROM open_threads o CROSS JOIN threads t
        ON t.id = o.thread_id WHERE o.rung = 'notice' ORDER BY o.score DESC LIMIT ?""",
        [limit],
    )
    return [ThreadCount(*row) for row in rows]
