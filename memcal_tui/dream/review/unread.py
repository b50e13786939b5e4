"""What dream has yet to read, most urgent first. Owns `dream_reads`.

The cost follows what is open.
"""

from collections.abc import Collection, Sequence
from enum import IntEnum

import msgspec

from memcal_tui.archive.messages import SAID_BY_PEOPLE
from memcal_tui.dream.review import reread_queue
from memcal_tui.flags import backlog, flagged
from memcal_tui.home import Home
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import visible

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
    threads = backlog.open_threads(db)
    newest = to_json([thread.newest_message_id for thread in threads])
    bulk = set(db.column(f"SELECT id FROM messages WHERE id IN {json_list()} AND bulk", [newest]))
    found = {}
    for thread in threads:
        quiet = Tier.BULK if thread.newest_message_id in bulk else Tier.QUIET
        tier = quiet if thread.rung == "quiet" else Tier.NOTICE
        found[thread.thread_id] = Waiting(
            thread.thread_id, tier, thread.score, thread.newest_message_id
        )

    def add(thread_id: int, message_id: int, tier: Tier) -> None:
        one = found.get(thread_id) or found.setdefault(thread_id, Waiting(thread_id, tier))
        one.tier, one.newest = min(one.tier, tier), max(one.newest, message_id)
        one.beyond_backlog.add(message_id)

    for flag in flagged.in_force(db, home.clock.now()):
        add(
            flag.thread_id,
            flag.message_id,
            Tier.POSSIBLE if flag.link == "possible" else Tier.FLAGGED,
        )
    queued = f"SELECT thread_id, id FROM messages WHERE id IN {json_list()}"
    for thread_id, message_id in db.rows(queued, [to_json([*reread_queue.queued(db), *also])]):
        add(thread_id, message_id, Tier.POSSIBLE)
    return sorted(found.values(), key=lambda one: (one.tier, -one.score, -one.newest))


def open_messages(db: Database, one: Waiting, reader: str, through: int) -> list[tuple[int, bool]]:
    """Oldest first, each with whether this reader has accounted for it before."""
    candidates = one.beyond_backlog.union(backlog.in_thread(db, one.thread))
    return _sendable(db, {message_id for message_id in candidates if message_id <= through}, reader)


def not_closed(db: Database, message_ids: list[int]) -> list[int]:
    """Those that may still be sent, oldest first."""
    return [message_id for message_id, _ in _sendable(db, set(message_ids), "")]


def _sendable(db: Database, message_ids: set[int], reader: str) -> list[tuple[int, bool]]:
    return db.rows(
        f"""SELECT id, EXISTS (SELECT 1 FROM dream_reads WHERE message_id = m.id AND reader = ?)
        FROM messages m WHERE id IN {json_list()} AND {visible()} AND {SAID_BY_PEOPLE}
        ORDER BY sent_at, id""",
        [reader, to_json(list(message_ids - reread_queue.closed(db, message_ids)))],
    )


def vanished_entries(db: Database, message_ids: list[int]) -> list[int]:
    """Nothing in the text says whether the plan is off, so only the owner can clear these."""
    return db.column(
        f"SELECT id FROM messages WHERE id IN {json_list()} AND kind = 'calendar' AND deleted",
        [to_json(message_ids)],
    )


def mark_read(db: Database, message_ids: Collection[int], reader: str) -> None:
    read = f"INSERT OR REPLACE INTO dream_reads SELECT value, ? FROM {json_list()}"
    db.run(read, [reader, to_json(list(message_ids))])


def forget_reads(db: Database) -> None:
    db.run("DELETE FROM dream_reads")


def worth_sending(messages: list[tuple[int, bool]], most: int) -> list[int]:
    """What was read and stayed open goes again only beside something new, and if there is room."""
    unread = [message_id for message_id, read in messages if not read]
    room = min(most - len(unread), _READ_AGAIN)
    if not unread or room <= 0:
        return unread[:most]
    chosen = {*unread, *[message_id for message_id, read in messages if read][-room:]}
    return [message_id for message_id, _ in messages if message_id in chosen]
