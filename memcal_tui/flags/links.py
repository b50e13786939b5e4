"""Strong links follow from what an item's evidence cites."""

from collections.abc import Collection, Mapping

import msgspec

from memcal_tui.flags import message_lookups
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json


class StrongLink(msgspec.Struct, frozen=True):
    """It starts at the earliest message of the thread that the item's evidence cites."""

    thread_id: int
    item_id: int
    since_time: float
    since_message_id: int


def relink(db: Database, item_ids: Collection[int], cited_for: Mapping[int, int]) -> set[int]:
    """Derive these items' links, as `earliest_cited` finds them. Returns those that changed."""
    wanted = set(message_lookups.earliest_cited(db, cited_for))
    columns = "item_id, thread_id, since_time, since_message"
    listed = f"SELECT {columns} FROM links WHERE item_id IN {json_list()}"
    present = set(db.rows(listed, [to_json(list(item_ids))]))
    gone = [link[:2] for link in present - wanted]
    db.run_many("DELETE FROM links WHERE item_id = ? AND thread_id = ?", gone)
    db.insert_rows(f"INSERT INTO links ({columns})", "(?, ?, ?, ?)", sorted(wanted - present))
    return {link[0] for link in wanted ^ present}


def linked_threads(db: Database, item_id: int) -> list[int]:
    return db.column("SELECT thread_id FROM links WHERE item_id = ? ORDER BY 1", [item_id])


def in_threads(db: Database, thread_ids: Collection[int]) -> list[StrongLink]:
    rows = db.rows(
        f"""SELECT thread_id, item_id, since_time, since_message FROM links
        WHERE thread_id IN {json_list()}""",
        [to_json(list(thread_ids))],
    )
    return [StrongLink(*row) for row in rows]


def linked_items(db: Database, thread_ids: Collection[int]) -> set[int]:
    return {link.item_id for link in in_threads(db, thread_ids)}


def any_in_source(db: Database, source_id: int, lapsing_from: float) -> bool:
    """Whether an item that had not lapsed by then rests on one of the source's threads."""
    return bool(
        db.value(
            f"""SELECT 1 FROM items i CROSS JOIN links l ON l.item_id = i.id
            CROSS JOIN threads t ON t.id = l.thread_id
            WHERE {lapse.current("i", "?")} AND t.source_id = ? LIMIT 1""",
            [lapsing_from, source_id],
        )
    )


def move(db: Database, from_thread_id: int, to_thread_id: int) -> None:
    """For threads that are joined. Refresh and touch the linked items afterwards."""
    db.run(
        """INSERT INTO links (thread_id, item_id, since_time, since_message)
        SELECT ?, item_id, since_time, since_message FROM links WHERE thread_id = ?
        ON CONFLICT DO UPDATE SET since_time = min(since_time, excluded.since_time),
            since_message = min(since_message, excluded.since_message)""",
        [to_thread_id, from_thread_id],
    )
    db.run("DELETE FROM links WHERE thread_id = ?", [from_thread_id])


def cited_by_others(db: Database, message_ids: Collection[int], item_id: int) -> list[int]:
    """Those of these messages on which another item rests."""
    return db.column(
        f"""SELECT message_id FROM citations
        WHERE message_id IN {json_list()} AND active AND item_id != ?""",
        [to_json(list(message_ids)), item_id],
    )
