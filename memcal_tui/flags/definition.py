"""The one definition of a flag and of the backlog. Whatever could alter either refreshes here."""

from collections.abc import Collection

from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import visible

_LISTED = "json_each(:messages) listed CROSS JOIN messages m ON m.id = listed.value"
_REVIEW = "SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active"
_REVIEW_FOR_ITEM = f"{_REVIEW} AND (r.item_id = e.id OR r.item_id IS NULL)"
# A lapse ends what can begin to flag an item, never a flag itself: "postponed to the 20th" stays
# until it is reviewed, even if it was collected only after the old date. An arrival after now
# was stamped by a clock that ran ahead.
_LIVE = f"""({lapse.current("e", "min(m.arrived_at, :now)")}
    OR ({lapse.current("e", "m.sent_at")} AND NOT m.history))
    AND (:item IS NULL OR e.id = :item) AND {visible()}"""
_ITEM_STANDS = "(SELECT plan IS NOT NULL OR merged_into FROM items WHERE id = r.item_id)"

_STRONG = f"""CROSS JOIN links l ON l.thread_id = m.thread_id
    CROSS JOIN items e ON e.id = l.item_id
    WHERE {_LIVE} AND NOT EXISTS ({_REVIEW_FOR_ITEM}) AND (m.sent_at > l.since_time
        OR (m.id >= l.since_message AND (NOT m.history OR m.sent_at = l.since_time)))"""
_POSSIBLE = f"""CROSS JOIN nominations n ON n.message_id = m.id
    CROSS JOIN items e ON e.id = n.item_id
    WHERE {_LIVE} AND NOT m.history AND NOT EXISTS ({_REVIEW_FOR_ITEM})
    AND NOT EXISTS (SELECT 1 FROM links WHERE thread_id = m.thread_id AND item_id = e.id)"""
_CHECKED = f"""CROSS JOIN reviews a ON a.message_id = m.id CROSS JOIN items e ON e.id = a.item_id
    WHERE {_LIVE} AND a.active AND a.reviewer = 'assistant'
    AND NOT EXISTS ({_REVIEW_FOR_ITEM} AND r.reviewer != 'assistant')"""
_UNREVIEWED = f"""NOT m.history AND {visible()} AND m.kind != 'turn'
    AND NOT EXISTS ({_REVIEW} AND r.item_id IS NULL)
    AND (NOT EXISTS ({_REVIEW} AND r.concerned AND {_ITEM_STANDS}) OR EXISTS (
        SELECT 1 FROM flags f WHERE f.message_id = m.id AND f.link != 'checked'))"""

# Where a message has two kinds of link to an item, the later in this order counts.
_DUE_FLAGS = " UNION ALL ".join(
    f"SELECT m.id, e.id, m.thread_id, '{link}' FROM {_LISTED} {rule}"
    for link, rule in (("checked", _CHECKED), ("possible", _POSSIBLE), ("strong", _STRONG))
)
CONCERNED = f"""SELECT m.id,
        EXISTS (SELECT 1 FROM links WHERE thread_id = m.thread_id AND item_id = :item)
        OR EXISTS (SELECT 1 FROM flags WHERE message_id = m.id AND item_id = :item) AS concerned
    FROM {_LISTED}"""
"""Whether each message bears on the item, so that its review can take it out of the backlog."""
# Open holes and proposals, following merges. A calendar's rewrite of a past entry is no news.
PENDING = f"""WITH RECURSIVE pending(item_id, cause, change_id) AS (
        SELECT item_id, cause, NULL FROM holes INDEXED BY holes_open WHERE active
        UNION ALL SELECT c.item_id, NULL, c.id FROM changes c INDEXED BY changes_open
        CROSS JOIN items e ON e.id = c.item_id
        WHERE c.state = 'open' AND c.outcome = 'proposed'
        AND (c.writer != 'calendar' OR c.at <= coalesce(e.lapses_at, c.at))
        AND NOT EXISTS (SELECT 1 FROM citations q CROSS JOIN messages m ON m.id = q.message_id
            WHERE q.change_id = c.id AND NOT ({visible()}))
        UNION ALL SELECT e.merged_into, cause, change_id FROM pending
        CROSS JOIN items e ON e.id = item_id WHERE e.merged_into IS NOT NULL)"""
_ADD_FLAG = "INSERT INTO flags (message_id, item_id, thread_id, link)"
_ADD_TO_BACKLOG = "INSERT INTO backlog (message_id, thread_id)"


def admit(db: Database, now: float, first: int, last: int) -> None:
    """Open the messages that have just arrived."""
    values = {"now": now, "item": None, "first": first, "last": last}
    arrived = "m.id BETWEEN :first AND :last"
    db.run(
        f"""{_ADD_FLAG} SELECT m.id, e.id, m.thread_id, 'strong'
        FROM messages m {_STRONG} AND {arrived}""",
        values,
    )
    db.run(
        f"""{_ADD_TO_BACKLOG} SELECT m.id, m.thread_id
        FROM messages m WHERE {arrived} AND {_UNREVIEWED}""",
        values,
    )


def refresh(
    db: Database, now: float, message_ids: Collection[int], item_id: int | None = None
) -> None:
    """Recompute these messages' flags, on one item or on all, and their place in the backlog.

    Only what differs is written, since triggers take every write for news.
    """
    if not message_ids:
        return
    values = {"now": now, "item": item_id, "messages": to_json(sorted(set(message_ids)))}
    due = set({row[:2]: row for row in db.rows(_DUE_FLAGS, values)}.values())
    present = set(
        db.rows(
            f"""SELECT f.message_id, f.item_id, f.thread_id, f.link
            FROM json_each(:messages) listed CROSS JOIN flags f ON f.message_id = listed.value
            {"" if item_id is None else "AND f.item_id = :item"}""",
            values,
        )
    )
    gone: dict[int, list[int]] = {}
    for message_id, flagged_id, *_ in present - due:
        gone.setdefault(flagged_id, []).append(message_id)
    db.run_many(
        f"DELETE FROM flags WHERE item_id = ? AND message_id IN {json_list()}",
        [(flagged_id, to_json(listed)) for flagged_id, listed in gone.items()],
    )
    db.insert_rows(_ADD_FLAG, "(?, ?, ?, ?)", sorted(due - present))

    misplaced = db.rows(
        f"""SELECT m.id, b.thread_id, iif({_UNREVIEWED}, m.thread_id, NULL) AS due
        FROM {_LISTED} LEFT JOIN backlog b ON b.message_id = m.id WHERE due IS NOT b.thread_id""",
        values,
    )
    if closed := [message_id for message_id, listed_under, _ in misplaced if listed_under]:
        db.run(f"DELETE FROM backlog WHERE message_id IN {json_list()}", [to_json(closed)])
    opened = [(message_id, thread_id) for message_id, _, thread_id in misplaced if thread_id]
    db.insert_rows(_ADD_TO_BACKLOG, "(?, ?)", opened)


def refresh_item(db: Database, now: float, item_id: int) -> None:
    """After its links or its lapse changed."""
    refresh(db, now, bearing_on(db, now, [item_id]), item_id)


def bearing_on(db: Database, now: float, item_ids: Collection[int]) -> list[int]:
    """The messages that flag these items, or could."""
    listed = json_list(":items")
    return db.column(
        f"""SELECT message_id FROM flags WHERE item_id IN {listed}
        UNION ALL SELECT message_id FROM nominations WHERE item_id IN {listed}
        UNION ALL SELECT message_id FROM citations WHERE item_id IN {listed}
        UNION ALL SELECT m.id FROM items e CROSS JOIN links l ON l.item_id = e.id
        CROSS JOIN messages m ON m.thread_id = l.thread_id
        WHERE e.id IN {listed} AND (m.sent_at >= l.since_time OR m.id >= l.since_message)
        AND {lapse.current("e", "min(m.sent_at, m.arrived_at, :now)")}""",
        {"items": to_json(list(item_ids)), "now": now},
    )
