"""Erases disappearing messages as a purge would. Call inside a write transaction."""

from memcal_tui.archive.ingest import duplicates
from memcal_tui.archive.privacy import erase, expiries, redactions
from memcal_tui.archive.privacy.passages import is_quoted, without_lines
from memcal_tui.store import dream_texts
from memcal_tui.store.database import Database


def erase_due(db: Database, now: float, until: float | None = None) -> None:
    """With their edits and their copies from other sources. `until` looks ahead of `now`."""
    if due := expiries.take_due(db, now if until is None else until):
        due += duplicates.of_messages(db, due)
        expiries.mark_stored(db, due)
        _unquote_replies(db, due)
        erase.erase(db, now, due, expired=True)


def _unquote_replies(db: Database, message_ids: list[int]) -> None:
    """A chat's reply quotes only what it answers, which may be too short to know by its words."""
    for reply in redactions.replies_to(db, redactions.by_ids(db, message_ids)):
        if (text := without_lines(reply.text, is_quoted)) != reply.text:
            redactions.erase_words(db, reply, text, reply.subject)
            dream_texts.forget(db, [reply.id])
