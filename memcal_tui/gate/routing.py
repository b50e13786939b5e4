"""Writes scores and nominations, and puts threads on their rungs. Call inside a transaction."""

from memcal_tui.flags import definition
from memcal_tui.gate.scoring import Scored
from memcal_tui.gate.thresholds import FLOOR
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import PURGED

_BEST = """coalesce((SELECT s.{0} FROM scores s CROSS JOIN backlog b ON b.message_id = s.message_id
    WHERE s.thread_id = o.thread_id ORDER BY s.{0} DESC LIMIT 1), 0)"""


def store(db: Database, now: float, asked: list[int], scored: list[Scored], touched: int) -> None:
    """Whatever another run has settled meanwhile, or a newer event has queued again, is left."""
    settled = set(
        db.column(
            f"DELETE FROM unscored WHERE message_id IN {json_list()} AND touched <= ? "
            "RETURNING message_id",
            [to_json(asked), touched],
        )
    )
    scored = [one for one in scored if one.message in settled]
    _nominate(db, now, scored)
    # A thread that became a strong link keeps the routing that led there, for calibration.
    unlinked = to_json([one.message for one in scored if not one.linked])
    db.run(f"DELETE FROM scores WHERE message_id IN {json_list()}", [unlinked])
    db.run_many(
        """INSERT INTO scores (message_id, thread_id, link, plan, linked) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET thread_id = excluded.thread_id,
            link = iif(linked, excluded.link, max(link, excluded.link))""",
        [
            (one.message, one.envelope.thread, one.link, one.plan, one.linked)
            for one in scored
            if one.linked or one.plan >= FLOOR or one.link >= FLOOR
        ],
    )
    threads = {one.envelope.thread for one in scored if not one.envelope.is_turn}
    db.run(
        "INSERT OR IGNORE INTO unrouted SELECT value FROM json_each(?)", [to_json(list(threads))]
    )


def route(db: Database, now: float, most: int) -> None:
    """A thread that flags an event, by either link, is on `possible`; the rest go by score.

    A past event's flag does not count, or it would hide the thread's new plans from the brief.
    """
    threads = db.column(
        """DELETE FROM unrouted WHERE thread_id IN (SELECT thread_id FROM unrouted LIMIT ?)
        RETURNING thread_id""",
        [most],
    )
    chosen = to_json(threads)
    is_strong: dict[int, bool] = dict(
        db.rows(
            f"""SELECT f.thread_id, max(f.link = 'strong') FROM flag_counts f CROSS JOIN items e
            ON e.id = f.item_id WHERE f.thread_id IN {json_list()} AND f.link != 'checked'
            AND e.lapses_at >= ? GROUP BY 1""",
            [chosen, now],
        )
    )
    notice = db.value("SELECT notice FROM gate_state")
    routed = []
    for thread, link, plan in db.rows(
        f"""SELECT o.thread_id, {_BEST.format("link")}, {_BEST.format("plan")}
        FROM open_threads o WHERE o.thread_id IN {json_list()}""",
        [chosen],
    ):
        if thread in is_strong:
            routed.append(("possible", 1 if is_strong[thread] else link, thread))
        else:
            routed.append(("notice" if plan >= notice else "quiet", plan, thread))
    db.run_many("UPDATE open_threads SET rung = ?, score = ? WHERE thread_id = ?", routed)


def _nominate(db: Database, now: float, scored: list[Scored]) -> None:
    least = db.value("SELECT possible FROM gate_state")
    wanted = {
        (one.message, match.event): (match.score, to_json(match.reasons(one.envelope)))
        for one in scored
        for match in one.matches
        if match.score >= least
    }
    # A lapsed event is no longer scored, so its possible links stay as they are until reviewed.
    present = set(
        db.rows(
            f"""DELETE FROM nominations WHERE message_id IN {json_list()}
            AND coalesce((SELECT lapses_at FROM items WHERE id = item_id) >= ?, 1)
            RETURNING message_id, item_id""",
            [to_json([one.message for one in scored]), now],
        )
    )
    db.run_many(
        f"""INSERT OR REPLACE INTO nominations (message_id, item_id, score, reasons)
        SELECT id, ?2, ?3, ?4 FROM messages WHERE id = ?1 AND hidden != {PURGED}""",
        [(*pair, *found) for pair, found in wanted.items()],
    )
    definition.refresh(db, now, {message for message, _ in present.symmetric_difference(wanted)})
