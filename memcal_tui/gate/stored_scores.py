"""The `scores` table. Scores order the open threads, and outlive the backlog for calibration."""

from collections.abc import Iterable

import msgspec

from memcal_tui.gate.scoring import Scored
from memcal_tui.memory.overrides import FLOOR
from memcal_tui.store.database import Database, json_list, to_json

_BEST = """coalesce((SELECT s.{0} FROM scores s CROSS JOIN backlog b ON b.message_id = s.message_id
    WHERE s.thread_id = o.thread_id ORDER BY s.{0} DESC LIMIT 1), 0)"""


class ThreadScores(msgspec.Struct, frozen=True):
    thread_id: int
    link: float
    plan: float


def save(db: Database, batch: list[Scored]) -> None:
    # A thread that became a strong link keeps the routing that led there, for calibration.
    delete(db, (scored.message_id for scored in batch if not scored.own))
    db.insert_rows(
        "INSERT INTO scores (message_id, thread_id, link, plan, linked)",
        "(?, ?, ?, ?, ?)",
        [
            (scored.message_id, scored.envelope.thread_id, link, scored.plan, int(bool(scored.own)))
            for scored in batch
            if (link := scored.link) >= FLOOR or scored.own or scored.plan >= FLOOR
        ],
        """ON CONFLICT DO UPDATE SET thread_id = excluded.thread_id,
            link = iif(linked, excluded.link, max(link, excluded.link)),
            plan = iif(linked, excluded.plan, plan)""",
    )


def delete(db: Database, message_ids: Iterable[int]) -> None:
    db.run(f"DELETE FROM scores WHERE message_id IN {json_list()}", [to_json(list(message_ids))])


def best_open(db: Database, thread_ids: list[int]) -> list[ThreadScores]:
    """The highest scores in the backlog, for each of these threads that is in it."""
    rows = db.rows(
        f"""SELECT o.thread_id, {_BEST.format("link")}, {_BEST.format("plan")}
        FROM open_threads o WHERE o.thread_id IN {json_list()}""",
        [to_json(thread_ids)],
    )
    return [ThreadScores(*row) for row in rows]


def linking_at_least(db: Database, link: float) -> list[int]:
    return db.column("SELECT message_id FROM scores WHERE link >= ?", [link])


def out_of_backlog(db: Database) -> list[int]:
    return db.column("SELECT message_id FROM scores EXCEPT SELECT message_id FROM backlog")
