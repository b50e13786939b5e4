"""Works through the gate's queues. It scores outside transactions, and writes in short ones."""

from memcal_tui.gate import late_arrivals, rescore, routing
from memcal_tui.gate.scoring import score, statements
from memcal_tui.gate.thresholds import REMEMBERED_SECONDS, Thresholds
from memcal_tui.home import Home

_SLICE = 250
_BRIEF_SLICE = 16
_NEWEST_EVENT = "SELECT coalesce(max(item_id), 0) FROM gate_items"


def first_look(home: Home) -> None:
    db = home.db
    newest = db.value(_NEWEST_EVENT)
    own = _queue_turns(home)[-_BRIEF_SLICE:] + rescore.notice_events(home, _BRIEF_SLICE)
    most = _BRIEF_SLICE
    # A new event has no links yet and, with no engine, the next full run may be days away.
    if db.value(_NEWEST_EVENT) > newest and rescore.backlog_size(db) <= _SLICE:
        rescore.search_backlog(home)
        most = 2 * _SLICE  # Room for recent turns, too.
    waiting = db.column("SELECT message_id FROM unscored LIMIT ?", [most + 1])
    # A long queue is an import's or a collection's, which will see to it.
    _settle(home, waiting if len(waiting) <= most else own, most)


def finish(home: Home, *, tidy: bool) -> None:
    db = home.db
    _queue_turns(home)
    rescore.notice_events(home, 0, every=tidy)
    if tidy:
        _tidy(home)
    rescore.search_backlog(home)
    while True:
        waiting = db.column("SELECT message_id FROM unscored ORDER BY 1 DESC LIMIT ?", [_SLICE])
        _settle(home, waiting, _SLICE)
        if not db.value(
            "SELECT EXISTS (SELECT 1 FROM unscored) OR EXISTS (SELECT 1 FROM unrouted)"
        ):
            return
        if not waiting:
            db.give_way()


def retune(home: Home, wanted: Thresholds) -> None:
    db = home.db
    with db.writing():
        was = db.value("SELECT possible FROM gate_state")
        db.run("UPDATE gate_state SET possible = ?, notice = ?", [wanted.possible, wanted.notice])
        db.run("INSERT OR IGNORE INTO unrouted SELECT thread_id FROM open_threads")
        if was != wanted.possible:
            db.run(
                "INSERT OR IGNORE INTO unscored (message_id) "
                "SELECT message_id FROM scores WHERE link >= ?",
                [min(was, wanted.possible)],
            )


def _settle(home: Home, messages: list[int], threads: int) -> None:
    db = home.db
    if not messages and not db.value("SELECT 1 FROM unrouted"):
        return
    touched, scored = score(home, messages) if messages else (0, [])
    if scored:
        late_arrivals.add_matches(home, scored)
    with db.writing():
        routing.store(db, home.clock.now(), messages, scored, touched)
        routing.route(db, home.clock.now(), threads)


def _queue_turns(home: Home) -> list[int]:
    """Most turns only ask, and for those the events need not even be loaded."""
    db = home.db
    turns = db.rows(
        """SELECT id, text FROM messages
        WHERE role = 'user' AND id > (SELECT last_turn FROM gate_state) ORDER BY id"""
    )
    stating = [number for number, text in turns if statements(text)]
    if turns:
        with db.writing():
            rescore.queue(db, stating)
            db.run("UPDATE gate_state SET last_turn = max(last_turn, ?)", [turns[-1][0]])
    return stating


def _tidy(home: Home) -> None:
    """Forget what no flag, undo or calibration can need. A reopened message is scored afresh."""
    db, now = home.db, home.clock.now()
    times = {"now": now, "old": now - REMEMBERED_SECONDS}
    closed = "NOT EXISTS (SELECT 1 FROM backlog b WHERE b.message_id = x.message_id)"
    long_ago = """NOT EXISTS (SELECT 1 FROM reviews r CROSS JOIN changes c ON c.id = r.change_id
        WHERE r.message_id = x.message_id AND c.at > :old)
        AND (SELECT arrived_at FROM messages WHERE id = x.message_id) <= :old"""
    with db.writing():
        db.run(
            f"""DELETE FROM nominations AS x
            WHERE (SELECT lapses_at FROM items WHERE id = x.item_id) IS NULL
            OR ({closed} AND NOT EXISTS (SELECT 1 FROM flags f WHERE f.message_id = x.message_id
                    AND f.item_id = x.item_id)
                AND ({long_ago} OR ((SELECT kind FROM messages WHERE id = x.message_id) != 'turn'
                    AND (SELECT lapses_at FROM items WHERE id = x.item_id) >= :now)))""",
            times,
        )
    with db.writing():
        db.run(f"DELETE FROM scores AS x WHERE {closed} AND {long_ago}", times)
        db.run("DELETE FROM outcomes WHERE at <= :old", times)
        db.run("UPDATE gate_state SET tidied_at = :now", times)
