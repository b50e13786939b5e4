"""Picks the owner's turns that are worth scoring. It loads none of the scoring itself."""

from functools import lru_cache

from memcal_tui.archive import messages
from memcal_tui.gate import progress, queues
from memcal_tui.limits import SCORED_CHARS
from memcal_tui.store.database import Database


def queue_statements(db: Database, turn_ids: list[int]) -> list[int]:
    """Most turns only ask, and for those the items need not even be loaded."""
    if not turn_ids:
        return []
    turns = messages.by_ids(db, turn_ids, hidden_too=True)
    stating = [turn.id for turn in turns if is_spoken(turn) and statements(turn.text)]
    with db.writing():
        queues.to_score(db, stating)
        progress.update(db, last_turn=max(progress.state(db).last_turn, turn_ids[-1]))
    return stating


def is_spoken(turn: messages.StoredMessage) -> bool:
    """What the owner enters in a form is archived as a turn too, but is already applied."""
    return turn.source == "turns"


@lru_cache(maxsize=4)
def statements(turn: str) -> str:
    """A turn is read once to queue it, and at once again to score it."""
    from memcal_tui.language.stance import asserted

    return asserted(turn[: SCORED_CHARS * 4])
