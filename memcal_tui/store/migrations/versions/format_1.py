"""The first format."""

import pkgutil
from importlib import import_module

from alembic import op
from sqlmodel import SQLModel

from memcal_tui.store import tables

revision = "1"
down_revision = None

SEARCH_AND_COUNTS = (
    """CREATE VIRTUAL TABLE message_words USING fts5(
        text, subject, sender, letters, content=messages, content_rowid=id, columnsize=0,
        tokenize='unicode61 remove_diacritics 2')""",
    """CREATE TRIGGER flag_added AFTER INSERT ON flags BEGIN
        INSERT INTO flag_counts (event_id, thread_id, link, messages)
        VALUES (new.event_id, new.thread_id, new.link, 1)
        ON CONFLICT DO UPDATE SET messages = messages + 1;
    END""",
    """CREATE TRIGGER flag_removed AFTER DELETE ON flags BEGIN
        UPDATE flag_counts SET messages = messages - 1
        WHERE event_id = old.event_id AND thread_id = old.thread_id AND link = old.link;
        DELETE FROM flag_counts WHERE messages = 0
        AND event_id = old.event_id AND thread_id = old.thread_id AND link = old.link;
    END""",
    """CREATE TRIGGER backlog_added AFTER INSERT ON backlog BEGIN
        INSERT INTO open_threads (thread_id, messages, newest)
        VALUES (new.thread_id, 1, new.message_id)
        ON CONFLICT DO UPDATE SET messages = messages + 1, newest = max(newest, new.message_id);
    END""",
    """CREATE TRIGGER backlog_removed AFTER DELETE ON backlog BEGIN
        UPDATE open_threads SET messages = messages - 1 WHERE thread_id = old.thread_id;
        DELETE FROM open_threads WHERE messages = 0 AND thread_id = old.thread_id;
    END""",
)


def upgrade() -> None:
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    SQLModel.metadata.create_all(op.get_bind())
    for statement in SEARCH_AND_COUNTS:
        op.execute(statement)
