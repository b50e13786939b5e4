"""Erases disappearing messages as a purge would. Call inside a write transaction."""

from memcal_tui.archive import messages
from memcal_tui.archive.ingest import duplicates
from memcal_tui.archive.privacy import erase, expiries, redactions
from memcal_tui.archive.privacy.passages import is_quoted, without_lines
from memcal_tui.store import dream_texts
from memcal_tui.store.database import Database, json_list, to_json


def erase_due(db: Database, now: float, until: float | None = None) -> None:
    """With their edits and their copies from other sources. `until` looks ahead of `now`."""
    if due := expiries.take_due(db, now if until is None else until):
        due += duplicates.of_messages(db, due)
        expiries.mark_stored(db, due)
        erase.erase(db, now, due, expired=True)
        _unquote_replies(db, due)


def _unquote_replies(db: Database, message_ids: list[int]) -> None:
    """A chat's reply quotes only what it answers, which may be too short to know by its words."""
    answering = f"thread_id IN {json_list('?1')} AND replies_to IN {json_list('?2')}"
    thread_ids = list(messages.thread_ids_of(db, message_ids))
    reply_ids = messages.ids_where(db, answering, [to_json(thread_ids), to_json(message_ids)])
    for reply in redactions.by_ids(db, reply_ids):
        if (text := without_lines(reply.text, is_quoted)) != reply.text:
            redactions.erase_words(db, reply, text, reply.subject)
            dream_texts.forget(db, [reply.id])
