"""Finds the messages that a chat's export shows to be deleted by no longer holding them."""

from collections.abc import Iterable

from memcal_tui.sources.records import Message, Span
from memcal_tui.store.database import Database


def deletions(db: Database, source: int, spans: Iterable[Span]) -> list[Message]:
    return [
        Message(external_id, span.thread, "", None, "", deleted=True)
        for span in spans
        for external_id in db.column(
            """SELECT external_id FROM messages WHERE revises IS NULL AND sender = ?
            AND thread_id = (SELECT thread_id FROM thread_keys WHERE source_id = ? AND key = ?)
            AND sent_at BETWEEN ? AND ?""",
            [span.sender, source, span.thread, span.first, span.last],
        )
        if external_id not in span.ids
    ]
