"""Erases messages. An empty row stays, so that a source cannot deliver the text again."""

from memcal_tui.ingest.hiding import PURGED
from memcal_tui.ledger import flags, links
from memcal_tui.store.database import Database, each, to_json


def erase(db: Database, now: float, messages: list[int]) -> None:
    chosen = {"chosen": to_json(messages)}
    among = f"IN {each(':chosen')}"
    never_stood = f"""SELECT c.id FROM citations q CROSS JOIN changes c ON c.id = q.change_id
        WHERE q.message_id {among} AND c.kind IN ('add', 'correct')
        AND (c.outcome IN ('proposed', 'superseded') OR c.state IN ('rejected', 'undone'))"""
    for statement in (
        f"""DELETE FROM claims WHERE change_id IN ({never_stood})
        AND message_id {among} AND NOT active""",
        f"""UPDATE changes SET differences = '[]', state = iif(state = 'open', 'outdated', state)
        WHERE id IN ({never_stood})""",
        f"""INSERT INTO message_words (message_words, rowid, text, subject, sender, letters)
        SELECT 'delete', id, text, subject, sender, letters FROM messages
        WHERE id {among} AND hidden != {PURGED}""",
        f"""UPDATE messages SET text = '', subject = '', sender = '', address = '',
        letters = '', hidden = {PURGED} WHERE id {among}""",
        f"""UPDATE threads SET name = '(purged)'
        WHERE id IN (SELECT thread_id FROM messages WHERE id {among}) AND NOT EXISTS (
            SELECT 1 FROM messages WHERE thread_id = threads.id AND hidden != {PURGED})""",
        "UPDATE threads SET name = '' WHERE joined_into IS NOT NULL",
        f"UPDATE citations SET quote = '' WHERE message_id {among}",
        f"DELETE FROM calendar_entries WHERE message_id {among}",
        "UPDATE turns SET brief = NULL WHERE brief IS NOT NULL",
        f"DELETE FROM nominations WHERE message_id {among}",
    ):
        db.run(statement, chosen)
    flags.refresh(db, now, messages)
    links.touch_events(db, "lapses_at >= ?", [now])
