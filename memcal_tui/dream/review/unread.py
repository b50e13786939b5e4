"""What dream has yet to read, most urgent first. The cost follows what is open."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum

import msgspec

from memcal_tui.dream.review.reread_queue import CLOSED
from memcal_tui.home import Home
from memcal_tui.store.database import Database, json_list, to_json

SENDABLE = "NOT m.hidden AND coalesce(m.role, 'user') = 'user'"
"""SQL for whether message `m` may be shown to a model at all."""
_READ_AGAIN = 20


class Tier(IntEnum):
    FLAGGED = 0
    POSSIBLE = 1
    NOTICE = 2
    QUIET = 3
    BULK = 4


class Waiting(msgspec.Struct):
    thread: int
    tier: Tier
    score: float = 0
    newest: int = 0
    beyond_backlog: set[int] = set()


def waiting(home: Home, also: Sequence[int] = ()) -> list[Waiting]:
    """`also` are messages to count as queued."""
    db = home.db
    found = {
        thread: Waiting(thread, _tier(rung, bulk), score, newest)
        for thread, rung, score, newest, bulk in db.rows(
            """SELECT o.thread_id, o.rung, o.score, o.newest, m.bulk
            FROM open_threads o CROSS JOIN messages m ON m.id = o.newest"""
        )
    }
    for thread, link, messages in _flagged_and_queued(db, home.clock.now(), also):
        tier = Tier.FLAGGED if link in ("strong", "checked") else Tier.POSSIBLE
        one = found.setdefault(thread, Waiting(thread, tier))
        one.tier, one.newest = min(one.tier, tier), max(one.newest, *messages)
        one.beyond_backlog.update(messages)
    return sorted(found.values(), key=lambda one: (one.tier, -one.score, -one.newest))


def open_messages(db: Database, one: Waiting, reader: str, through: int) -> list[tuple[int, bool]]:
    """Oldest first, each with whether this reader has accounted for it before."""
    return db.rows(
        f"""SELECT m.id, EXISTS (
            SELECT 1 FROM dream_reads WHERE message_id = m.id AND reader = :reader)
        FROM (SELECT message_id FROM backlog WHERE thread_id = :thread
              UNION SELECT value FROM {json_list(":others")}) o
        CROSS JOIN messages m ON m.id = o.message_id
        WHERE m.id <= :through AND {SENDABLE} AND NOT {CLOSED} ORDER BY m.sent_at, m.id""",
        {
            "thread": one.thread,
            "others": to_json(list(one.beyond_backlog)),
            "reader": reader,
            "through": through,
        },
    )


def not_closed(db: Database, messages: list[int]) -> list[int]:
    return db.column(
        f"""SELECT m.id FROM messages m WHERE m.id IN {json_list()} AND {SENDABLE} AND NOT {CLOSED}
        ORDER BY m.sent_at, m.id""",
        [to_json(messages)],
    )


def worth_sending(messages: list[tuple[int, bool]], most: int) -> list[int]:
    """What was read and stayed open goes again only beside something new, and if there is room."""
    unread = [number for number, read in messages if not read]
    room = min(most - len(unread), _READ_AGAIN)
    if not unread or room <= 0:
        return unread[:most]
    chosen = {*unread, *[number for number, read in messages if read][-room:]}
    return [number for number, _ in messages if number in chosen]


def _tier(rung: str, bulk: bool) -> Tier:
    if rung != "quiet":
        return Tier.NOTICE
    return Tier.BULK if bulk else Tier.QUIET


def _flagged_and_queued(
    db: Database, now: float, also: Sequence[int]
) -> list[tuple[int, str, list[int]]]:
    grouped = defaultdict(list)
    for thread, link, message in db.rows(
        f"""SELECT f.thread_id, f.link, f.message_id
        FROM items e CROSS JOIN flags f ON f.item_id = e.id
        WHERE e.id IN (SELECT item_id FROM flag_counts)
        AND (+e.lapses_at >= ? OR f.link != 'checked')
        UNION ALL SELECT m.thread_id, 'queued', m.id
        FROM (SELECT message_id FROM dream_queue UNION SELECT value FROM {json_list()}) q
        CROSS JOIN messages m ON m.id = q.message_id""",
        [now, to_json(also)],
    ):
        grouped[thread, link].append(message)
    return [(thread, link, messages) for (thread, link), messages in grouped.items()]
