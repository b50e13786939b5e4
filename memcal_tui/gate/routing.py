"""Turns scores into nominations, and puts threads on their rungs. Call inside a transaction."""

from memcal_tui.archive import messages
from memcal_tui.flags import backlog, counts, nominations
from memcal_tui.flags.nominations import Nomination
from memcal_tui.gate import progress, queues, stored_scores
from memcal_tui.gate.scoring import Scored
from memcal_tui.store.database import Database


def store(db: Database, now: float, asked: list[int], batch: list[Scored], touched: int) -> None:
    """Take `asked` off the queue, and keep those scores that are not outdated."""
    taken = queues.take_scored(db, asked, touched)
    batch = [scored for scored in batch if scored.message_id in taken]
    _nominate(db, now, batch)
    stored_scores.save(db, batch)
    queues.to_route(
        db, {scored.envelope.thread_id for scored in batch if not scored.envelope.is_turn}
    )


def route(db: Database, now: float, limit: int) -> None:
    """A thread that flags an item, by either link, is on `possible`; the rest go by score.

    A lapsed item's flag does not count, or it would hide the thread's new plans from the brief.
    """
    if not (thread_ids := queues.take_unrouted(db, limit)):
        return
    links, notice = counts.strongest_links(db, now, thread_ids), progress.state(db).notice
    rungs: dict[int, tuple[backlog.Rung, float]] = {}
    for best in stored_scores.best_open(db, thread_ids):
        if link := links.get(best.thread_id):
            rungs[best.thread_id] = "possible", 1 if link == "strong" else best.link
        else:
            rungs[best.thread_id] = "notice" if best.plan >= notice else "quiet", best.plan
    backlog.set_rungs(db, rungs)


def _nominate(db: Database, now: float, batch: list[Scored]) -> None:
    least = progress.state(db).possible
    wanted = [
        Nomination(scored.message_id, match.item_id, match.score, match.reasons(scored.envelope))
        for scored in batch
        for match in scored.matches
        if match.score >= least
    ]
    # Reasons quote the message, which may have been purged while it was scored.
    unpurged = set(messages.visible_ids(db, (new.message_id for new in wanted), to_owner=True))
    wanted = [new for new in wanted if new.message_id in unpurged]
    nominations.replace(db, now, [scored.message_id for scored in batch], wanted)
