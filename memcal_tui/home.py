"""One owner's folder, and what every operation needs from it."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from memcal_tui.clock import Clock
from memcal_tui.config import Config
from memcal_tui.errors import MemcalError
from memcal_tui.locks import locked
from memcal_tui.paths import home_path
from memcal_tui.store.database import Database
from memcal_tui.store.opening import CACHE_KIB, open_database

Kept = TypeVar("Kept")
_IDLE_CONNECTIONS = 8


class Home:
    """Shared between threads. Each gets a database connection of its own."""

    on_opening: ClassVar[Callable[["Home"], None] | None] = None
    """Run whenever a home opens its database. A command sets it, so that no read can come first."""

    def __init__(self, path: str | Path | None = None, clock: Clock | None = None) -> None:
        self.path = Path(path or home_path())
        self.clock = clock or Clock()
        self.config_path = self.path / "config.toml"
        self.database_path = self.path / "memcal-tui.db"
        self.cache_kib = CACHE_KIB
        """The page cache of each connection that is opened from now on."""
        self._local = threading.local()
        self._idle: list[Database] = []
        self._config: tuple[object, Config] | None = None
        self._kept: dict[object, Any] = {}
        self._epoch = 0
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise MemcalError(
                f"The home {self.path} cannot be made: {error.strerror}. "
                "Set MEMCAL_HOME to a folder that you can write."
            ) from error

    @property
    def db(self) -> Database:
        database: Database | None = getattr(self._local, "database", None)
        if database is None:
            try:
                database = self._idle.pop()
            except IndexError:
                database = self._local.database = open_database(self.database_path, self.cache_kib)
                if Home.on_opening:
                    Home.on_opening(self)
            self._local.database = database
        return database

    @property
    def config(self) -> Config:
        """The file as it is now."""
        try:
            status = os.stat(self.config_path)
            version: object = status.st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            version = None
        if self._config is None or self._config[0] != version:
            self._config = version, Config(self.config_path)
        return self._config[1]

    def reading_from(self, copy: Database) -> "Home":
        """For this thread alone."""
        home = Home(self.path, self.clock)
        home._local.database = copy
        return home

    def lock_path(self, name: str) -> Path:
        return self.path / "locks" / name

    def is_held(self, lock: str) -> bool:
        with locked(self.lock_path(lock), wait=False) as free:
            return not free

    def kept(self, make: Callable[[], Kept]) -> Kept:
        """This process's one instance of a cache. A restore, in any process, empties them all."""
        if (epoch := self.db.value("PRAGMA schema_version")) != self._epoch:
            self._kept, self._epoch = {}, epoch
        found: Kept = self._kept.get(make) or self._kept.setdefault(make, make())
        return found

    def release(self) -> None:
        """Hand back this thread's connection, warm, for another thread to use."""
        if database := vars(self._local).pop("database", None):
            if len(self._idle) < _IDLE_CONNECTIONS:
                self._idle.append(database)
            else:
                database.close()

    def close(self) -> None:
        self.release()
        while self._idle:
            self._idle.pop().close()
