"""Works through the gate's queues. It scores outside transactions, and writes in short ones."""

from memcal_tui.archive import messages
from memcal_tui.flags import backlog
from memcal_tui.gate import (
    late_arrivals,
    progress,
    queues,
    rescore,
    routing,
    stored_scores,
    tidying,
)
from memcal_tui.gate.progress import DueWork
from memcal_tui.gate.scoring import score
from memcal_tui.gate.thresholds import Thresholds
from memcal_tui.home import Home
from memcal_tui.store.database import Database

_SLICE = 250
_ROUND = 40 * _SLICE
_BRIEF_SLICE = 16


def first_look(home: Home, stating: list[int], due: DueWork) -> None:
    """`stating` are the turns that were just queued."""
    db, most = home.db, _BRIEF_SLICE
    own = stating[-_BRIEF_SLICE:]
    if due.item_touched:
        newest_item = progress.newest_item(db)
        own += rescore.notice_items(home, _BRIEF_SLICE)
        # A new item has no links yet and, with no engine, the next full run may be days away.
        if progress.newest_item(db) > newest_item and backlog.size(db) <= _SLICE:
            rescore.search_backlog(home)
            most = 2 * _SLICE  # Room for recent turns, too.
    waiting = queues.unscored(db, most + 1)
    # A long queue is an import's or a collection's, which will see to it.
    _score_and_route(home, waiting if len(waiting) <= most else own, most)


def finish(home: Home, due: DueWork, *, tidy: bool) -> None:
    db = home.db
    if due.item_touched or due.item_unsearched or tidy:
        rescore.notice_items(home, 0, every=tidy)
        if tidy:
            tidying.tidy(db, home.clock.now())
        rescore.search_backlog(home)
    while True:
        # A slice that is one stretch of one thread is its own context, and is read only once.
        waiting = messages.in_thread_order(db, queues.unscored(db, _ROUND))
        for start in range(0, max(len(waiting), 1), _SLICE):
            # Another thread or process may be working through the same queue.
            chosen = waiting[start : start + _SLICE]
            is_done = _score_and_route(
                home, queues.still_unscored(db, chosen) if start else chosen, _SLICE
            )
        if is_done and len(waiting) < _SLICE:
            return
        if not waiting:
            db.give_way()


def retune(db: Database, wanted: Thresholds) -> None:
    with db.writing():
        was = progress.state(db).possible
        progress.update(db, possible=wanted.possible, notice=wanted.notice)
        queues.to_route(db, (thread.thread_id for thread in backlog.open_threads(db)))
        if was != wanted.possible:
            queues.to_score(db, stored_scores.linking_at_least(db, min(was, wanted.possible)))


def _score_and_route(home: Home, message_ids: list[int], most_threads: int) -> bool:
    """Says whether all of these left the queue, and no thread is left to route."""
    db = home.db
    if not message_ids and not queues.any_unrouted(db):
        return True
    touched, batch = score(home, message_ids) if message_ids else (0, [])
    late_arrivals.add_matches(home, batch)
    with db.writing():
        now, state = home.clock.now(), progress.state(db)
        taken = queues.take_scored(db, message_ids, touched)
        batch = [scored for scored in batch if scored.message_id in taken]
        threads = routing.store(db, now, batch, state.possible)
        routing.lead_with_entries(db, now, {*taken} - {scored.message_id for scored in batch})
        unrouted = queues.take_unrouted(db, most_threads)
        routing.route(db, now, list(threads.union(unrouted)), state.notice)
    return len(taken) == len(message_ids) and len(unrouted) < most_threads
