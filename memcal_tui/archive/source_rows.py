"""Reads and small updates of the `sources` table. `passes` records how collection goes."""

import msgspec

from memcal_tui.store.database import Database


class StoredSource(msgspec.Struct, frozen=True, array_like=True):
    id: int
    name: str
    origin: str
    cursor: str
    """JSON."""
    first_began_at: float
    first_done: bool
    history_before: float
    checked_through: float | None
    failures: int
    account: str | None


_SELECT = f"SELECT {', '.join(StoredSource.__struct_fields__)} FROM sources"


def get(db: Database, source_id: int) -> StoredSource:
    return msgspec.convert(
        db.row(f"{_SELECT} WHERE id = ?", [source_id]), StoredSource, strict=False
    )


def named(db: Database, name: str) -> StoredSource | None:
    row = db.row(f"{_SELECT} WHERE name = ?", [name])
    return msgspec.convert(row, StoredSource, strict=False) if row else None


def ids_by_name(db: Database) -> dict[str, int]:
    return dict(db.rows("SELECT name, id FROM sources"))


def first_began_at(db: Database) -> float | None:
    """When this home first collected anything."""
    at: float | None = db.value("SELECT min(first_began_at) FROM sources")
    return at


def set_aside_problems(db: Database, name: str) -> list[str]:
    """Oldest first."""
    return db.column(
        """SELECT a.problem FROM set_aside a JOIN sources s ON s.id = a.source_id
        WHERE s.name = ? ORDER BY a.at""",
        [name],
    )


def set_untraced(db: Database, name: str, count: int) -> bool:
    """Returns whether there is such a source."""
    return bool(db.run("UPDATE sources SET untraced = ? WHERE name = ?", [count, name]).rowcount)


def end_import(db: Database, name: str, *, done: bool) -> None:
    db.run(
        """UPDATE sources SET progress = NULL, first_done = first_done OR ?
        WHERE name = ? AND origin = 'import'""",
        [done, name],
    )
