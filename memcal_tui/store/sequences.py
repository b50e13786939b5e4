"""SQLite's record of the highest id that each table has given out."""

from memcal_tui.store.database import Database


def last_id(db: Database, table: str) -> int:
    return int(db.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]) or 0)


def continue_from(db: Database, other: Database) -> None:
    """Make `db` give out no id that `other` has given out."""
    for table, last in other.rows("SELECT name, seq FROM sqlite_sequence"):
        highest = max(last_id(db, table), last)
        db.run("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        db.run("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, highest])
