"""The schema, and typed inserts. Instants are seconds since the epoch; lists and maps are JSON.

This imports the ORM, which takes longer than a whole brief may: keep it off the turn path.
"""

from typing import Any

from sqlmodel import Field, SQLModel

from memcal_tui.store.database import Database

NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
KEY_ONLY = {"sqlite_with_rowid": False}


class OftenWritten(SQLModel):
    """A row that is only ever handed to `insert`. What it leaves out takes the column's default.

    SQLModel's own constructor validates nothing for tables, yet takes ten times as long as the
    insert: a calendar's first sync would spend half its time there.
    """

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)


def starts_as(value: str | float | bool) -> Any:
    """A default that also holds for rows inserted in plain SQL."""
    stored = str(int(value) if isinstance(value, bool) else value)
    return Field(default=value, sa_column_kwargs={"server_default": stored})


def insert(db: Database, row: SQLModel) -> int:
    """Write a row on this connection, inside its transaction, and return the new id."""
    values = {name: value for name, value in vars(row).items() if not name.startswith("_")}
    return db.insert(str(row.__tablename__), **values)
