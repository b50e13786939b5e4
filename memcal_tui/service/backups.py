"""A backup is one zip file holding the database and the config. Both acts are safe at any time."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.store.database import Database
from memcal_tui.store.driver import sqlite3

_DATABASE, _CONFIG = "memcal-tui.db", "config.toml"
_LIST = "elsewhere.txt"


def backup(home: Home, target: Path | None = None, label: str = "backup") -> Path:
    folder = _folder(home)
    name = f"{label}-{home.clock.local(home.clock.now()):%Y%m%d-%H%M%S}"
    if target is None or target.is_dir():
        target = _unused((target or folder) / name, ".zip")
    if target.exists():
        raise Refusal(f"{target} exists. Name a new file.")
    draft = target.with_name(f"{target.name}.partial")
    try:
        draft.touch(0o600)
        with (
            _scratch(home) as scratch,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            home.db.copy_to(scratch / _DATABASE)
            archive.write(scratch / _DATABASE, _DATABASE)
            if home.config_path.exists():
                archive.write(home.config_path, _CONFIG)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    if target.resolve().parent != folder.resolve():
        with (folder / _LIST).open("a") as listed:
            listed.write(f"{target.resolve()}\n")
    return target


def known_backups(home: Home, since: float) -> list[Path]:
    """Those made since then that are still where they were written."""
    folder = _folder(home)
    elsewhere = (folder / _LIST).read_text().splitlines() if (folder / _LIST).exists() else []
    paths = {*folder.glob("*.zip"), *folder.glob("*.db"), *map(Path, elsewhere)}
    # File times follow the system's clock, which a second's rounding must not fool.
    return sorted(path for path in paths if path.exists() and path.stat().st_mtime >= since - 2)


def restore(home: Home, source: Path) -> Path:
    """Returns where the state that it replaced was saved. A home's own config is kept."""
    with _scratch(home) as scratch:
        _unpack(source, scratch)
        with closing(_verified(scratch / _DATABASE, source)) as restored, _quiet(home):
            try:
                saved = backup(home, label="before-restore")
                _keep_ids_growing(home.db, restored)
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                saved = _set_damaged_aside(home)
            restored.connection.backup(home.db.connection)
        if (scratch / _CONFIG).exists() and not home.config_path.exists():
            (scratch / _CONFIG).chmod(0o600)
            (scratch / _CONFIG).replace(home.config_path)
    return saved


def _unpack(source: Path, scratch: Path) -> None:
    if not zipfile.is_zipfile(source):
        shutil.copyfile(source, scratch / _DATABASE)
        return
    try:
        with zipfile.ZipFile(source) as archive:
            if archive.getinfo(_DATABASE).file_size > shutil.disk_usage(scratch).free / 2:
                raise Refusal(f"Restoring {source} needs more disk space. Free some first.")
            archive.extractall(scratch, {_DATABASE, _CONFIG}.intersection(archive.namelist()))
    except (KeyError, zipfile.BadZipFile) as error:
        raise _not_a_backup(source, error) from error


def _verified(path: Path, source: Path) -> Database:
    """Opened, and so migrated, before anything is replaced."""
    try:
        with closing(sqlite3.connect(path)) as raw:
            verdict = raw.execute("PRAGMA quick_check").fetchone()[0]
            raw.execute("SELECT 1 FROM messages, claims LIMIT 1")
    except sqlite3.DatabaseError as error:
        raise _not_a_backup(source, error) from error
    if verdict != "ok":
        raise _not_a_backup(source, "it fails SQLite's check")
    return Database(path)


def _not_a_backup(source: Path, cause: object) -> Refusal:
    return Refusal(f"{source} is not a whole memcal backup ({cause}). Nothing was changed.")


@contextmanager
def _quiet(home: Home) -> Iterator[None]:
    """No pass or dream may be halfway: it would write what it knew of the old state."""
    with ExitStack() as held:
        for lock in sorted(home.lock_path("").glob("*")):
            if lock.name.startswith(("source-", "dream", "journal")):
                held.enter_context(locked(lock))
        yield


def _keep_ids_growing(current: Database, restored: Database) -> None:
    """An id that an assistant still remembers must never come to mean something else."""
    with restored.writing():
        for table, last in current.rows("SELECT name, seq FROM sqlite_sequence"):
            kept = restored.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]) or 0
            restored.run("DELETE FROM sqlite_sequence WHERE name = ?", [table])
            restored.run("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, max(kept, last)])


def _set_damaged_aside(home: Home) -> Path:
    with locked(home.lock_path("engine"), wait=False) as no_engine:
        if not no_engine:
            raise MemcalError("The database is damaged. Close memcal, then restore again.")
        home.close()
        saved = _unused(_folder(home) / "damaged", ".db")
        for ending in ("", "-wal", "-shm", "-journal"):
            if os.path.exists(f"{home.database_path}{ending}"):
                os.replace(f"{home.database_path}{ending}", f"{saved}{ending}")
    return saved


def _unused(stem: Path, suffix: str) -> Path:
    names = (stem.with_name(f"{stem.name}{f'-{n}' if n else ''}{suffix}") for n in range(10**6))
    return next(path for path in names if not path.exists())


def _folder(home: Home) -> Path:
    folder = home.path / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def _scratch(home: Home) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=_folder(home), prefix="partial-") as folder:
        yield Path(folder)
