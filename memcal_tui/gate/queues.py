"""The gate's two queues: messages to score, and threads to put on a rung. Triggers feed both."""

from collections.abc import Iterable

from memcal_tui.store.database import Database, json_list, to_json


def to_score(db: Database, message_ids: Iterable[int], touched: int = 0) -> None:
    """Only a score that reflects the write `touched` will take them off the queue."""
    db.run(
        """INSERT INTO unscored (message_id, touched) SELECT value, ?2 FROM json_each(?1) WHERE 1
        ON CONFLICT DO UPDATE SET touched = max(touched, ?2)""",
        [to_json(list(message_ids)), touched],
    )


def unscored(db: Database, limit: int) -> list[int]:
    """The newest first."""
    return db.column("SELECT message_id FROM unscored ORDER BY 1 DESC LIMIT ?", [limit])


def still_unscored(db: Database, message_ids: list[int]) -> list[int]:
    listed = f"SELECT message_id FROM unscored WHERE message_id IN {json_list()}"
    return db.column(listed, [to_json(message_ids)])


def take_scored(db: Database, message_ids: list[int], touched: int) -> set[int]:
    """Leaves out those that another run took meanwhile, or a newer write queued again."""
    return set(
        db.column(
            f"""DELETE FROM unscored WHERE message_id IN {json_list()} AND touched <= ?
            RETURNING message_id""",
            [to_json(message_ids), touched],
        )
    )


def to_route(db: Database, thread_ids: Iterable[int]) -> None:
    if listed := list(thread_ids):
        db.run("INSERT OR IGNORE INTO unrouted SELECT value FROM json_each(?)", [to_json(listed)])


def take_unrouted(db: Database, limit: int) -> list[int]:
    return db.column(
        """DELETE FROM unrouted WHERE thread_id IN (SELECT thread_id FROM unrouted LIMIT ?)
        RETURNING thread_id""",
        [limit],
    )


def any_unrouted(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM unrouted"))
