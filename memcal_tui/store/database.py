"""A connection with short, immediate write transactions."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import msgspec

from memcal_tui import priority
from memcal_tui.store.driver import sqlite3

if TYPE_CHECKING:
    from sqlalchemy import Engine

FORMAT = 2
"""The number of the newest migration, kept in `user_version` so that opening needs no Alembic."""
WAIT_SECONDS = 60
_RETRY_SECONDS = 0.0005
_ROWS_A_STATEMENT = 100
_LOG_PAGES = 8000
_queues: dict[Path, threading.Lock] = {}
"""For each database, held by the one thread of this process that is trying for its write lock."""

Parameters = Sequence[Any] | Mapping[str, Any]
Row = tuple[Any, ...]


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def from_json(text: str) -> Any:
    return msgspec.json.decode(text)


def json_list(parameter: str = "?") -> str:
    """SQL for the items of a list that is bound as JSON: `id IN {json_list()}`."""
    return f"(SELECT value FROM json_each({parameter}))"


class Database:
    """Use `opening.open_database`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            # Never opened by hand once it exists: closing would drop SQLite's POSIX locks.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        self.connection = sqlite3.connect(
            path,
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            # Room for all of ours: once full, pysqlite3's cache admits only one new at a time.
            cached_statements=4096,
        )
        self.orm_engine: Engine | None = None
        self._queue = _queues.setdefault(path, threading.Lock())
        self._depth = 0
        self._wait: float = WAIT_SECONDS

    def run(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(sql, rows)

    def insert(self, table: str, **values: object) -> int:
        """Writes one row and returns its id. What is left out takes the column's default."""
        columns, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
        sql = f"INSERT INTO {table} ({columns}) VALUES ({marks})"
        return self.run(sql, tuple(values.values())).lastrowid or 0

    def insert_rows(self, insert: str, marks: str, rows: Sequence[Row], upsert: str = "") -> None:
        """Many to a statement, which is several times as fast. So is passing no None or bool."""
        whole = len(rows) - len(rows) % _ROWS_A_STATEMENT
        if whole:
            statement = f"{insert} VALUES {', '.join([marks] * _ROWS_A_STATEMENT)} {upsert}"
            for first in range(0, whole, _ROWS_A_STATEMENT):
                self.run(statement, [*chain.from_iterable(rows[first : first + _ROWS_A_STATEMENT])])
        if whole < len(rows):
            self.run_many(f"{insert} VALUES {marks} {upsert}", rows[whole:])

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self.connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        found: Row | None = self.connection.execute(sql, parameters).fetchone()
        return found

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first row's first column, or None."""
        found = self.row(sql, parameters)
        return found[0] if found else None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view for several queries."""
        if self.connection.in_transaction:
            yield
            return
        self.run("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. Inside another, only its own part is taken back on an error."""
        nested = self._depth > 0
        if nested:
            self.run("SAVEPOINT part")
        else:
            priority.stand_back()
            self._begin()
        self._depth += 1
        try:
            yield
            self.run("RELEASE part" if nested else "COMMIT")
        except BaseException:
            if nested and self.connection.in_transaction:
                self.run("ROLLBACK TO part")
                self.run("RELEASE part")
            else:
                self.connection.rollback()
            raise
        finally:
            self._depth -= 1
        if not nested:
            priority.stand_back()

    @contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """For a write that is better dropped than late."""
        before, self._wait = self._wait, seconds
        try:
            yield
        finally:
            self._wait = before

    def _begin(self) -> None:
        # SQLite's own wait backs off to 100 ms, and so misses the gaps between an import's batches.
        deadline = time.monotonic() + self._wait
        self.run("PRAGMA busy_timeout = 0")
        # A checkpoint syncs the disk, which a turn must not wait for. The engine's tick does it.
        self.run(f"PRAGMA wal_autocheckpoint = {0 if priority.is_serving() else _LOG_PAGES}")
        # The others sleep: dozens of threads that all kept trying would starve the lock's holder.
        is_first = self._queue.acquire(timeout=self._wait)
        try:
            while True:
                try:
                    self.run("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if "locked" not in str(error) or time.monotonic() > deadline:
                        raise
                time.sleep(_RETRY_SECONDS)
        finally:
            if is_first:
                self._queue.release()
            self.run(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    def give_way(self) -> None:
        """Between a long job's transactions: long enough for a waiting writer to get in."""
        time.sleep(3 * _RETRY_SECONDS)

    def outside_commits(self) -> int:
        """A number that changes whenever another connection has committed."""
        version: int = self.value("PRAGMA data_version")
        return version

    def looks_whole(self) -> bool:
        """By SQLite's quick check, which does not compare indexes with their tables."""
        return bool(self.value("PRAGMA quick_check(1)") == "ok")

    def tables(self) -> set[str]:
        return set(self.column("SELECT name FROM sqlite_master WHERE type = 'table'"))

    def checkpoint(self) -> None:
        self.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def empty_log(self, *, patient: bool) -> bool:
        """Move the write-ahead log into the file and cut it off. A reader can prevent that."""
        self.run(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000 if patient else 100}")
        try:
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.run(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    @contextmanager
    def nameless_copy(self, folder: Path) -> Iterator[tuple["Database", IO[bytes]]]:
        """A consistent copy, safe while others write, and its file.

        That has no name while it holds anything, so that no kill can leave it behind.
        """
        from tempfile import mkstemp

        descriptor, name = mkstemp(dir=folder, prefix="empty-")
        with open(descriptor, "rb") as file, closing(Database(Path(name))) as copy:
            try:
                # With these, SQLite needs no second file beside the first.
                copy.run("PRAGMA locking_mode = EXCLUSIVE")
                copy.run("PRAGMA journal_mode = OFF")
            finally:
                os.unlink(name)
            with self.reading():
                self.connection.backup(copy.connection)
            # These two bytes of the header say that the file has no write-ahead log.
            os.pwrite(descriptor, b"\1\1", 18)
            # That drops the cached header.
            copy.run("PRAGMA shrink_memory")
            copy.run("PRAGMA temp_store = MEMORY")
            # What lies beside the original, such as the key to purged lines, serves the copy too.
            copy.path = self.path
            yield copy, file

    @contextmanager
    def checked_copy(
        self, folder: Path, edit: Callable[["Database"], None] | None = None
    ) -> Iterator[IO[bytes]]:
        """The file of a `nameless_copy`, after any edit of it. Raises if it shows damage."""
        with self.nameless_copy(folder) as (copy, file):
            if copy.value("PRAGMA integrity_check(1)") != "ok":
                raise sqlite3.DatabaseError("database disk image is malformed")
            if edit:
                edit(copy)
            yield file

    def close(self) -> None:
        self.connection.close()


def is_damage(error: sqlite3.Error) -> bool:
    return "malformed" in str(error) or "not a database" in str(error)


def explain(error: sqlite3.Error) -> str:
    """A storage failure, with its remedy."""
    cause = str(error)
    if "full" in cause or "I/O" in cause:
        remedy = "Check that the disk has free space, then try again. Nothing was half-written."
    elif is_damage(error):
        remedy = "The file is damaged. Bring back a copy with 'memcal restore'."
    elif "locked" in cause:
        remedy = "Another program is holding it. Try again, or close that program."
    else:
        remedy = "Check the permissions of the home, then run 'memcal doctor'."
    return f"The database cannot be used: {cause}. {remedy}"
