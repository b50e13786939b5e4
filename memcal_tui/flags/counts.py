"""Counts what is open, for each item and in the backlog. The cost follows only what is open."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec

from memcal_tui.flags.definition import PENDING
from memcal_tui.flags.holes import IN_WORDS, Cause
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, from_json, json_list, to_json

OPEN_ITEMS = f"""({PENDING} SELECT item_id FROM pending
    UNION SELECT item_id FROM flag_counts WHERE link != 'checked')"""
"""SQL for the ids of all flagged items, lapsed or not: for one hot join on the turn path."""


class ThreadCount(msgspec.Struct, frozen=True, array_like=True):
    thread: int
    name: str
    messages: int
    leads: int = 0


class Flags(msgspec.Struct):
    """Each list of threads has its busiest first."""

    strong: list[ThreadCount] = []
    possible: list[ThreadCount] = []
    checked: list[ThreadCount] = []
    """Cleared by the assistant alone."""
    holes: list[Cause] = []
    proposals: list[int] = []
    """Open ones, except any that rests on a hidden message."""

    @property
    def raised(self) -> bool:
        return bool(self.strong or self.possible or self.holes or self.proposals)

    @property
    def leads(self) -> int:
        """How many of the strong and possible messages are leads."""
        return sum(thread.leads for thread in (*self.strong, *self.possible))

    @property
    def hole_causes(self) -> list[str]:
        """In plain words."""
        return [IN_WORDS[cause] for cause in self.holes]


class Lapsed(msgspec.Struct, frozen=True):
    """The items that are still flagged after their lapse. The lists have the latest few."""

    count: int
    latest: list[int]
    with_hole_or_proposal: list[int]


class BacklogSize(NamedTuple):
    messages: int
    threads: int


def total(threads: list[ThreadCount]) -> int:
    return sum(thread.messages for thread in threads)


def by_item(db: Database, now: float, item_id: int | None = None) -> dict[int, Flags]:
    """Of one item; or of all that are flagged or, until they lapse, checked."""
    if item_id is None:
        return _read(db, f"(f.link != 'checked' OR {lapse.current()})", "1", {"now": now})
    return _read(db, "f.item_id = :item", "e.id = :item", {"item": item_id})


def of_current(db: Database, now: float, also: Collection[int]) -> dict[int, Flags]:
    """Of the items that have not lapsed, and of `also`."""
    chosen = f"({lapse.current()} OR e.id IN {json_list(':also')})"
    return _read(db, chosen, chosen, {"now": now, "also": to_json(list(also))})


def lapsed(db: Database, now: float, limit: int) -> Lapsed:
    (row,) = db.rows(
        f"""{PENDING}, past AS MATERIALIZED (
            SELECT e.id, e.lapses_at, max(o.waits) AS waits FROM (
                SELECT item_id, 0 AS waits FROM flag_counts WHERE link != 'checked'
                UNION ALL SELECT item_id, 1 FROM pending) o
            CROSS JOIN items e ON e.id = o.item_id WHERE {lapse.lapsed()} GROUP BY e.id)
        SELECT count(*),
            (SELECT json_group_array(id) FROM (
                SELECT id FROM past ORDER BY lapses_at DESC, id LIMIT :limit * 3)),
            (SELECT json_group_array(id) FROM (
                SELECT id FROM past WHERE waits ORDER BY lapses_at DESC, id LIMIT :limit))
        FROM past""",
        {"now": now, "limit": limit},
    )
    return Lapsed(row[0], from_json(row[1]), from_json(row[2]))


def _read(
    db: Database, counts_of: str, pending_of: str, values: dict[str, object]
) -> dict[int, Flags]:
    found: dict[int, Flags] = {}
    # One row, because the driver gives up the interpreter for each: beside a busy collector,
    # getting it back costs more than the query.
    ((counts, pending),) = db.rows(
        f"""{PENDING} SELECT
        (SELECT json_group_array(json_array(
                f.item_id, f.link, f.thread_id, t.name, f.messages, f.leads))
            FROM flag_counts f CROSS JOIN items e ON e.id = f.item_id
            CROSS JOIN threads t ON t.id = f.thread_id
            WHERE e.lapses_at IS NOT NULL AND {counts_of}),
        (SELECT json_group_array(json_array(e.id, cause, change_id))
            FROM pending CROSS JOIN items e ON e.id = item_id
            WHERE e.lapses_at IS NOT NULL AND {pending_of})""",
        values,
    )
    for item_id, link, thread_id, name, messages, leads in sorted(
        from_json(counts), key=lambda row: -row[4]
    ):
        flags = found.get(item_id) or found.setdefault(item_id, Flags())
        getattr(flags, link).append(ThreadCount(thread_id, name, messages, leads))
    for item_id, cause, change_id in from_json(pending):
        flags = found.get(item_id) or found.setdefault(item_id, Flags())
        if change_id:
            flags.proposals.append(change_id)
        elif cause not in flags.holes:
            flags.holes.append(cause)
    return found


def backlog_size(db: Database) -> BacklogSize:
    return BacklogSize(*db.rows("SELECT coalesce(sum(messages), 0), count(*) FROM open_threads")[0])


def on_notice(db: Database, limit: int) -> list[ThreadCount]:
    """The threads most likely to hold a new plan."""
    rows = db.rows(
        """SELECT t.id, t.name, o.messages FROM open_threads o CROSS JOIN threads t
        ON t.id = o.thread_id WHERE o.rung = 'notice' ORDER BY o.score DESC LIMIT ?""",
        [limit],
    )
    return [ThreadCount(*row) for row in rows]


def flagged_items(
    db: Database, *, checked_too: bool = False, thread_id: int | None = None
) -> set[int]:
    """The items that messages flag, lapsed or not. Holes and proposals do not count."""
    return set(
        db.column(
            """SELECT item_id FROM flag_counts WHERE (?1 OR link != 'checked')
            AND (?2 IS NULL OR thread_id = ?2)""",
            [checked_too, thread_id],
        )
    )


def strong_threads(db: Database) -> set[int]:
    """The threads that raise a strong flag on some item."""
    return set(db.column("SELECT thread_id FROM flag_counts WHERE link = 'strong'"))


def flagging_threads(db: Database, item_ids: list[int]) -> list[int]:
    listed = f"SELECT thread_id FROM flag_counts WHERE item_id IN {json_list()}"
    return db.column(listed, [to_json(item_ids)])


def strongest_links(db: Database, now: float, thread_ids: list[int]) -> dict[int, str]:
    """`strong` or `possible`, for each of these threads that flags a current item."""
    return dict(
        db.rows(
            f"""SELECT f.thread_id, iif(max(f.link = 'strong'), 'strong', 'possible')
            FROM flag_counts f CROSS JOIN items e ON e.id = f.item_id
            WHERE f.thread_id IN {json_list()} AND f.link != 'checked'
            AND {lapse.current("e", "?")} GROUP BY 1""",
            [to_json(thread_ids), now],
        )
    )
