"""What was last sent to the CalDAV calendar: the tables `publisher` and `published_entries`."""

from typing import NamedTuple

from memcal_tui.store.database import Database


class SentEntry(NamedTuple):
    digest: str
    """Empty if it must be sent again."""
    marks: str
    etag: str | None
    removed: bool = False


def token(db: Database) -> str:
    return str(db.value("SELECT token FROM publisher"))


def calendar(db: Database) -> str | None:
    address: str | None = db.value("SELECT calendar FROM publisher")
    return address


def start_over(db: Database, address: str) -> None:
    with db.writing():
        db.run("DELETE FROM published_entries")
        db.run("UPDATE publisher SET calendar = ?", [address])


def by_name(db: Database) -> dict[str, SentEntry]:
    rows = db.rows("SELECT name, digest, marks, etag, removed FROM published_entries")
    return {name: SentEntry(*rest) for name, *rest in rows}


def save(db: Database, name: str, entry: SentEntry) -> None:
    with db.writing():
        db.run("INSERT OR REPLACE INTO published_entries VALUES (?, ?, ?, ?, ?)", [name, *entry])


def drop(db: Database, name: str) -> None:
    with db.writing():
        db.run("DELETE FROM published_entries WHERE name = ?", [name])
