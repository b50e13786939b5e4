"""Checks that a database is whole, and that all its derived tables follow from the rest."""

from contextlib import suppress

from memcal_tui.flags import definition
from memcal_tui.memory.items import item_fold

DERIVED = (
    "SELECT id, plan, stamps, version FROM items ORDER BY id",
    "SELECT * FROM links ORDER BY 1, 2",
    "SELECT * FROM flags ORDER BY 1, 2",
    "SELECT * FROM flag_counts ORDER BY 1, 2, 3",
    "SELECT * FROM backlog ORDER BY 1",
    "SELECT thread_id, messages FROM open_threads ORDER BY 1",
)


class _TakeBack(Exception):
    pass


def assert_whole(home):
    db, now = home.db, home.clock.now()
    assert db.column("PRAGMA integrity_check") == ["ok"]
    assert db.rows("PRAGMA foreign_key_check") == []
    with suppress(_TakeBack), db.writing():
        db.run("INSERT INTO message_words (message_words, rank) VALUES ('integrity-check', 1)")
        stored = [db.rows(query) for query in DERIVED]
        for table in ("flags", "flag_counts", "backlog", "open_threads", "links"):
            db.run(f"DELETE FROM {table}")
        item_fold.rebuild(db, now, db.column("SELECT id FROM items"))
        definition.refresh(db, now, db.column("SELECT id FROM messages"))
        assert [db.rows(query) for query in DERIVED] == stored
        raise _TakeBack
