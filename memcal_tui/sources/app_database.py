"""Follows the SQLite database of a chat app on a Mac, without ever writing to it."""

import json
import sqlite3
import time
import zlib
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY
from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.chat_messages import SetAside, sorted_out
from memcal_tui.sources.records import Batch, Cursor, Message
from memcal_tui.text import counted

APPLE_EPOCH = 978_307_200
# Both apps revise a message in its row. They allow an edit for 15 minutes, a deletion for 60 hours.
_WATCHED_ROWS = 1000
_WATCHED_SECONDS = 3 * DAY
_GLANCE_SECONDS = 0.25


class _Settings(Struct, forbid_unknown_fields=True):
    path: str = ""


class _Position(Struct):
    history_before: float
    history_end: int
    """The last row at the first collection. Old rows up to it are read after all the others."""
    history_row: int = 0
    row: int = 0
    watched: dict[int, tuple[int, int]] = {}
    """For each row that may yet be revised, checksums of its identity and its content."""
    muted: list[str] = []


class AppDatabaseSource(Source):
    app: ClassVar[str]
    default_path: ClassVar[str]
    table: ClassVar[str]
    sent: ClassVar[str]
    """SQL for the Unix time of a row `m` of that table."""

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        path = read_settings(settings, _Settings, context.name).path or self.default_path
        self._path = Path(path).expanduser().absolute()
        self._noticed: list[tuple[float, int]] | None = None

    @abstractmethod
    def query(self, database: sqlite3.Connection) -> str:
        """Selects from `table` as `m`, a row for each, with its `row`, `key`, `chat` and `sent`."""

    @abstractmethod
    def message(self, row: sqlite3.Row) -> Message | None:
        """None for a row that is no message. Raises ValueError for one that is damaged."""

    def muted(self, database: sqlite3.Connection) -> list[str]:
        return []

    def check(self) -> str:
        with self._opened() as database:
            database.execute(f"{self.query(database)} LIMIT 0")
            (rows,) = database.execute(f"SELECT count(*) FROM {self.table}").fetchone()
        return f"{counted(rows, 'message')} in {self.app}"

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        self._noticed = self._writes()
        written_at = max((when for when, _ in self._noticed), default=None)
        with self._opened() as database:
            for batch in self._pass(database, cursor):
                batch.written_at = written_at
                yield batch

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self._noticed is None or (writes := self._writes()) == self._noticed:
            left = deadline - time.monotonic()
            if left <= 0 or self.context.interrupt.wait(min(left, _GLANCE_SECONDS)):
                return False
        self._noticed = writes
        return True

    def _pass(self, database: sqlite3.Connection, cursor: Cursor) -> Iterator[Batch]:
        query = self.query(database)

        def select(condition: str, *values: object) -> list[sqlite3.Row]:
            return database.execute(f"{query} WHERE {condition}", values).fetchall()

        (end,) = database.execute(f"SELECT ifnull(max(rowid), 0) FROM {self.table}").fetchone()
        fresh = _Position(self.context.history_before, end)
        saved = msgspec.convert(cursor, _Position, str_keys=True) if cursor else fresh
        # Taken before anything is delivered, so that a change made meanwhile shows next time.
        recent = select(
            f"m.rowid <= ?1 AND (m.rowid > ?1 - {_WATCHED_ROWS} OR m.rowid IN (SELECT rowid "
            f"FROM {self.table} m WHERE rowid > ?1 - {10 * _WATCHED_ROWS} AND {self.sent} > ?2))",
            end,
            self.context.clock.now() - _WATCHED_SECONDS,
        )
        watched = {row["row"]: self._checksums(row) for row in recent}
        known = select("m.rowid IN (SELECT value FROM json_each(?))", json.dumps([*saved.watched]))
        now = {row["row"]: self._checksums(row) for row in known}
        rebuilt = any(saved.watched[row][0] != identity for row, (identity, _) in now.items())
        at = fresh if rebuilt or (saved.watched and not now) else saved
        muted = self.muted(database)
        batch = self._batch([row for row in known if now[row["row"]] != saved.watched[row["row"]]])
        batch.muted = {thread: thread in muted for thread in {*muted} ^ {*saved.muted}}
        at.watched, at.muted, at.row = watched, muted, min(at.row, end)
        position = msgspec.to_builtins(at, str_keys=True)
        batch.cursor = position
        yield batch

        history = f"(m.rowid <= ?3 AND ifnull({self.sent}, 0) < ?4)"
        stages = (("row", f"NOT {history}", end), ("history_row", history, at.history_end))
        for stage, (mark, wanted, last) in enumerate(stages):
            while position[mark] < last:
                rows = select(
                    f"m.rowid > ?1 AND m.rowid <= ?2 AND {wanted} ORDER BY m.rowid LIMIT ?5",
                    *(position[mark], last, at.history_end, at.history_before, BATCH_MESSAGES),
                )
                reached = rows[-1]["row"] if len(rows) == BATCH_MESSAGES else last
                batch = self._batch(rows)
                batch.cursor = position = position | {mark: reached}
                if stage and reached < last:
                    batch.progress = reached, last
                yield batch

    def _batch(self, rows: list[sqlite3.Row]) -> Batch:
        return sorted_out(map(self._read, rows))

    def _read(self, row: sqlite3.Row) -> Message | SetAside | None:
        try:
            return self.message(row)
        except ValueError as error:
            return SetAside(row["chat"], f"{self.app}, row {row['row']}: {error}")

    def _checksums(self, row: sqlite3.Row) -> tuple[int, int]:
        found = self._read(row)
        content = (found.text, found.deleted) if isinstance(found, Message) else found
        return zlib.crc32(ascii(row["key"]).encode()), zlib.crc32(ascii(content).encode())

    def _writes(self) -> list[tuple[float, int]]:
        found = []
        for file in (self._path, Path(f"{self._path}-wal")):
            with suppress(OSError):
                if (status := file.stat()).st_size:
                    found.append((status.st_mtime, status.st_size))
        return found

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            # SQLite says only "unable to open", whatever the reason.
            self._path.open("rb").close()
            # Not `immutable`, which would miss the newest rows, still in the write-ahead log.
            uri = f"{self._path.as_uri()}?mode=ro"
            with closing(sqlite3.connect(uri, uri=True, timeout=self.context.timeout)) as database:
                database.row_factory = sqlite3.Row
                database.text_factory = lambda text: text.decode(errors="replace")
                yield database
        except PermissionError as error:
            raise SourceError(
                f"macOS does not let memcal read {self.app}. Give your terminal Full Disk Access "
                "in System Settings, Privacy & Security, and then restart it."
            ) from error
        except OSError as error:
            raise SourceError(
                f"Cannot open {self._path}: {error.strerror}. Sign in to {self.app} on this Mac, "
                f"or set path under [sources.{self.context.name}] in config.toml."
            ) from error
        except sqlite3.Error as error:
            raise SourceError(
                f"Cannot read {self._path}: {error}. Check that it is the database of {self.app}; "
                "if that app has changed its format, update memcal."
            ) from error


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """Empty for a table that this version of the app lacks."""
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}
