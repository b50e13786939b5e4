"""Turns scores into nominations, and puts threads on their rungs. Call inside a transaction."""

from memcal_tui.archive import messages
from memcal_tui.flags import backlog, counts, flagged, nominations
from memcal_tui.flags.nominations import Nomination
from memcal_tui.gate import stored_scores, weights
from memcal_tui.gate.scoring import Scored
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.store.database import Database


def store(db: Database, now: float, batch: list[Scored], least: float) -> set[int]:
    """`least` is the threshold of possible links. Returns the threads to route."""
    wanted = [
        Nomination(
            scored.message_id,
            match.item_id,
            match.score,
            weights.reasons(scored.wording, match, scored.envelope),
            match.is_lead,
        )
        for scored in batch
        for match in scored.matches
        # In the item's own thread it raises no flag, so that threshold has no say there.
        if (match.is_lead if match.item_id in scored.own else match.score >= least)
    ]
    if wanted:
        # Reasons quote the message, which may have been purged while it was scored.
        unpurged = set(messages.visible_ids(db, (new.message_id for new in wanted), to_owner=True))
        wanted = [new for new in wanted if new.message_id in unpurged]
    nominations.replace(db, now, [scored.message_id for scored in batch], wanted)
    stored_scores.save(db, batch)
    return {scored.envelope.thread_id for scored in batch if not scored.envelope.is_turn}


def lead_with_entries(db: Database, now: float, unscored_ids: set[int]) -> None:
    """A deleted or reworded calendar entry is news of its event, but brings no proposal."""
    strong = [flag for flag in flagged.on_messages(db, unscored_ids) if flag.link == "strong"]
    if not strong:
        return
    stored = messages.by_ids(db, [flag.message_id for flag in strong], chars=0)
    entries = {message.id for message in stored if message.kind == "calendar"}
    entries -= {message_id for _, message_id in entry_copies.behind_open_proposals(db)}
    wanted = [
        Nomination(flag.message_id, flag.item_id, 1, ["its calendar entry changed"])
        for flag in strong
        if flag.message_id in entries
    ]
    nominations.replace(db, now, list(entries), wanted)


def route(db: Database, now: float, thread_ids: list[int], notice: float) -> None:
    """A thread that flags an item, by either link, is on `possible`; the rest go by score.

    A lapsed item's flag does not count, or it would hide the thread's new plans from the brief.
    """
    if not thread_ids:
        return
    links = counts.strongest_links(db, now, thread_ids)
    rungs: dict[int, tuple[backlog.Rung, float]] = {}
    for best in stored_scores.best_open(db, thread_ids):
        if link := links.get(best.thread_id):
            rungs[best.thread_id] = "possible", 1 if link == "strong" else best.link
        else:
            rungs[best.thread_id] = "notice" if best.plan >= notice else "quiet", best.plan
    backlog.set_rungs(db, rungs)
