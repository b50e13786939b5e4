"""Applies mutes and exclusions to what is stored. `messages.hidden` is what every reader checks."""

from collections.abc import Collection, Iterable

from memcal_tui.archive import message_writes, messages
from memcal_tui.archive.privacy import hidden_quotes, redactions, sender_rules, thread_names
from memcal_tui.flags import definition, touches
from memcal_tui.store.database import Database


def strictest(rules: Iterable[str | None]) -> str | None:
    return max(rules, key=(None, "unmute", "mute", "exclude").index, default=None)


def reapply(db: Database, now: float, thread: int | None = None) -> None:
    """Bring one thread, or the whole archive, in line with the rules."""
    ruled = set(sender_rules.in_force(db))
    flipped = message_writes.apply_mutes(db, ruled, thread)
    definition.refresh(db, now, flipped)
    for thread_id in _with_muted_words(db, flipped) if thread is None else [thread]:
        withhold(db, thread_id, ruled)
    # A past event that has just lost its flags must say that it is not watched.
    touches.touch_unlapsed(db, now, or_flagged=True)
    touches.touch_linked(db, messages.thread_ids_of(db, flipped))


def withhold(db: Database, thread_id: int, ruled: Collection[str]) -> None:
    """Keep muted senders' words out of the thread's name and out of other people's replies."""
    hidden_quotes.withhold(db, thread_id, thread_names.choose(db, thread_id), ruled)


def withhold_again(db: Database, message_ids: list[int]) -> None:
    """In the threads of these messages."""
    if ruled := set(sender_rules.in_force(db)):
        for thread_id in _with_muted_words(db, message_ids):
            withhold(db, thread_id, ruled)


def _with_muted_words(db: Database, message_ids: list[int]) -> list[int]:
    """The threads in which a change of senders' rules may hide or show more than these messages."""
    return sorted(messages.thread_ids_of(db, message_ids + redactions.withheld_ids(db)))
