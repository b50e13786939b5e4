"""SQLModel sessions on a `Database`. This loads the ORM: keep it off the turn path."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Engine, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from memcal_tui.store.database import Database
from memcal_tui.store.driver import sqlite3


class _BorrowedConnection:
    """Leaves transactions to the `Database`, so that a session can run inside one of them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        if name in ("commit", "rollback", "close"):
            return lambda: None
        return getattr(self._connection, name)


@contextmanager
def session(db: Database) -> Iterator[Session]:
    """Changed rows are written when it ends. To write, open it inside `db.writing()`."""
    try:
        with Session(engine(db), expire_on_commit=False) as opened:
            yield opened
            opened.commit()
    except DBAPIError as error:
        # Callers explain SQLite's own errors, such as a full disk or a damaged file.
        raise error.orig or error from None


def engine(db: Database) -> Engine:
    if db.orm_engine is None:
        borrowed = _BorrowedConnection(db.connection)
        db.orm_engine = create_engine(
            "sqlite://", module=sqlite3, creator=lambda: borrowed, poolclass=StaticPool
        )
    return db.orm_engine
