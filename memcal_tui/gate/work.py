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
from memcal_tui.gate.scoring import score, statements
from memcal_tui.gate.thresholds import Thresholds
from memcal_tui.home import Home
from memcal_tui.store.database import Database

_SLICE = 250
_BRIEF_SLICE = 16


def first_look(home: Home) -> None:
    db = home.db
    newest_item = progress.newest_item(db)
    own = _queue_turns(db)[-_BRIEF_SLICE:] + rescore.notice_items(home, _BRIEF_SLICE)
    most = _BRIEF_SLICE
    # A new item has no links yet and, with no engine, the next full run may be days away.
    if progress.newest_item(db) > newest_item and backlog.size(db) <= _SLICE:
        rescore.search_backlog(home)
        most = 2 * _SLICE  # Room for recent turns, too.
    waiting = queues.unscored(db, most + 1)
    # A long queue is an import's or a collection's, which will see to it.
    _score_and_route(home, waiting if len(waiting) <= most else own, most)


def finish(home: Home, *, tidy: bool) -> None:
    db = home.db
    _queue_turns(db)
    rescore.notice_items(home, 0, every=tidy)
    if tidy:
        tidying.tidy(db, home.clock.now())
    rescore.search_backlog(home)
    while (waiting := queues.unscored(db, _SLICE)) or queues.any_unrouted(db):
        _score_and_route(home, waiting, _SLICE)
        if not waiting and queues.any_unrouted(db):
            db.give_way()


def retune(db: Database, wanted: Thresholds) -> None:
    with db.writing():
        was = progress.state(db).possible
        progress.update(db, possible=wanted.possible, notice=wanted.notice)
        queues.to_route(db, (thread.thread_id for thread in backlog.open_threads(db)))
        if was != wanted.possible:
            queues.to_score(db, stored_scores.linking_at_least(db, min(was, wanted.possible)))


def _score_and_route(home: Home, message_ids: list[int], most_threads: int) -> None:
    db = home.db
    if not message_ids and not queues.any_unrouted(db):
        return
    touched, batch = score(home, message_ids) if message_ids else (0, [])
    late_arrivals.add_matches(home, batch)
    with db.writing():
        routing.store(db, home.clock.now(), message_ids, batch, touched)
        routing.route(db, home.clock.now(), most_threads)


def _queue_turns(db: Database) -> list[int]:
    """Most turns only ask, and for those the items need not even be loaded."""
    turn_ids = messages.owner_turns(db, after_id=progress.state(db).last_turn)[::-1]
    if not turn_ids:
        return []
    turns = messages.by_ids(db, turn_ids, hidden_too=True)
    stating = [turn.id for turn in turns if statements(turn.text)]
    with db.writing():
        queues.to_score(db, stating)
        progress.update(db, last_turn=max(progress.state(db).last_turn, turn_ids[-1]))
    return stating
