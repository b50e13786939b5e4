"""Bounded reads of the messages that flag a set of items, however many are open."""

from collections.abc import Collection

from memcal_tui.store.database import Database, from_json, json_list, to_json

_LINKS = 'json_each(:items) item CROSS JOIN json_each(\'["strong", "possible"]\') kind'
_OF_LINK = "f.item_id = item.value AND f.link = kind.value"


def best_leads(db: Database, item_ids: Collection[int], most: int) -> list[list[int]]:
    """For each item, its best `most` leads."""
    found: list[list[int]] = from_json(
        db.value(
            """SELECT json_group_array(json((SELECT json_group_array(message_id) FROM (
                SELECT n.message_id FROM nominations n
                CROSS JOIN flags f ON f.message_id = n.message_id AND f.item_id = n.item_id
                WHERE n.item_id = item.value AND n.is_lead AND f.link != 'checked'
                ORDER BY n.score DESC, n.message_id DESC LIMIT :most))))
            FROM json_each(:items) item""",
            {"items": to_json(list(item_ids)), "most": most},
        )
    )
    return found


def newest(db: Database, item_ids: Collection[int], above: int, below: int, most: int) -> list[int]:
    """Of those whose id lies between the two, the last to arrive first."""
    lists = db.value(
        f"""SELECT json_group_array(json((SELECT json_group_array(message_id) FROM (
            SELECT message_id FROM flags f WHERE {_OF_LINK} AND message_id > :above
            AND message_id < :below ORDER BY message_id DESC LIMIT :most)))) FROM {_LINKS}""",
        {"items": to_json(list(item_ids)), "above": above, "below": below, "most": most},
    )
    return sorted(set().union(*from_json(lists)), reverse=True)[:most]


def count(
    db: Database, item_ids: Collection[int], above: int, below: int, but: Collection[int]
) -> int:
    """Of those whose id lies between the two."""
    return int(
        db.value(
            f"""SELECT count(DISTINCT message_id) FROM {_LINKS} CROSS JOIN flags f ON {_OF_LINK}
            WHERE message_id > :above AND message_id < :below
            AND message_id NOT IN {json_list(":but")}""",
            {"items": to_json(list(item_ids)), "above": above, "below": below}
            | {"but": to_json(list(but))},
        )
    )


def unreviewed_in(db: Database, thread_ids: Collection[int]) -> list[int]:
    listed = f"SELECT message_id FROM backlog WHERE thread_id IN {json_list()} ORDER BY 1 DESC"
    return db.column(listed, [to_json(list(thread_ids))])


def in_backlog(db: Database, message_ids: Collection[int]) -> set[int]:
    listed = f"SELECT json_group_array(message_id) FROM backlog WHERE message_id IN {json_list()}"
    return set(from_json(db.value(listed, [to_json(list(message_ids))])))


def items_flagged(
    db: Database, message_ids: Collection[int], item_ids: Collection[int]
) -> dict[int, dict[int, bool]]:
    """For each message, which of these items it flags, and whether as a lead."""
    rows = db.value(
        f"""SELECT json_group_array(json_array(f.message_id, f.item_id, EXISTS (
            SELECT 1 FROM nominations n
            WHERE n.message_id = f.message_id AND n.item_id = f.item_id AND n.is_lead)))
        FROM json_each(?) listed CROSS JOIN flags f ON f.message_id = listed.value
        WHERE f.link != 'checked' AND +f.item_id IN {json_list()}""",
        [to_json(list(message_ids)), to_json(list(item_ids))],
    )
    found: dict[int, dict[int, bool]] = {}
    for message_id, item_id, is_lead in from_json(rows):
        found.setdefault(message_id, {})[item_id] = bool(is_lead)
    return found
