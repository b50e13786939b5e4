"""A backup is one zip file holding the database and the config. Both acts are safe at any time."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memcal_tui import whole_files
from memcal_tui.api.owner.lasting_copy import scrub
from memcal_tui.archive.privacy import expiries
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.store.database import Database, is_damage
from memcal_tui.store.driver import sqlite3
from memcal_tui.text import counted

if TYPE_CHECKING:
    from memcal_tui.api.owner.restoring import Carried

_DATABASE, _CONFIG = "memcal-tui.db", "config.toml"
_LIST = "elsewhere.txt"


class Restored(NamedTuple):
    replaced: Path
    """Where the state that it replaced was saved."""
    carried: "Carried"


def backup(home: Home, target: Path | None = None) -> Path:
    with _alone(home):
        return _write(home, target, "backup")


def left_out(home: Home) -> str:
    """The disappearing messages that no backup holds, in words. Empty if there are none."""
    try:
        count = expiries.count_waiting(home.db)
    except (sqlite3.DatabaseError, MemcalError):
        # A restore must still be offered for a damaged database.
        return ""
    return counted(count, "disappearing message") if count else ""


def _write(home: Home, target: Path | None, label: str) -> Path:
    folder = _folder(home)
    name = f"{label}-{home.clock.local(home.clock.now()):%Y%m%d-%H%M%S}"
    if target is None or target.is_dir():
        target = _unused((target or folder) / name, ".zip")
    try:
        with whole_files.new_file(target) as file:
            # Listed first, so that no kill can leave a copy that a purge does not know of.
            if target.resolve().parent != folder.resolve():
                with (folder / _LIST).open("a") as listed:
                    listed.write(f"{target.resolve()}\n")
            with (
                home.db.checked_copy(folder, partial(scrub, now=home.clock.now())) as copy,
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                with archive.open(_DATABASE, "w", force_zip64=True) as member:
                    shutil.copyfileobj(copy, member)
                if home.config_path.exists():
                    archive.write(home.config_path, _CONFIG)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        raise _Damaged(
            f"No backup was made: the database is damaged ({error}). "
            "Bring back an earlier copy with 'memcal restore'."
        ) from error
    return target


class _Damaged(MemcalError):
    pass


def known_backups(home: Home, since: float) -> list[Path]:
    """Those made since then that are still where they were written."""
    with _alone(home):
        folder = _folder(home)
        paths = {*folder.glob("*.zip"), *folder.glob("*.db"), *folder.glob("*.db-*")}
        paths.update(_elsewhere(folder))
    # File times follow the system's clock, which a second's rounding must not fool.
    return sorted(path for path in paths if path.exists() and path.stat().st_mtime >= since - 2)


def remove_leftovers(home: Home) -> None:
    """Of a backup or restore that was killed. Does nothing while another is running."""
    folder = home.path / "backups"
    if folder.is_dir():
        with locked(home.lock_path("backup"), wait=False) as alone:
            if alone:
                _sweep(folder)


def restore(home: Home, source: Path) -> Restored:
    """A home's own config is kept, and so is all that the owner has hidden since the backup."""
    # It loads the ORM, which every import would pay for just to look for leftovers.
    from memcal_tui.api.owner import restoring

    with _quiet(home), _alone(home), _scratch(home) as scratch:
        _unpack(source, scratch)
        _verify(scratch / _DATABASE, source)
        with closing(Home(scratch, home.clock)) as restored:
            carried = restoring.carry_over(home, restored)
            try:
                saved = _write(home, None, "before-restore")
            except _Damaged:
                saved = _set_damaged_aside(home)
            restored.db.connection.backup(home.db.connection)
            home.db.empty_log(patient=False)
        if (scratch / _CONFIG).exists() and not home.config_path.exists():
            (scratch / _CONFIG).chmod(0o600)
            (scratch / _CONFIG).replace(home.config_path)
    return Restored(saved, carried)


def _unpack(source: Path, scratch: Path) -> None:
    if not zipfile.is_zipfile(source):
        shutil.copyfile(source, scratch / _DATABASE)
        return
    try:
        with zipfile.ZipFile(source) as archive:
            if archive.getinfo(_DATABASE).file_size > shutil.disk_usage(scratch).free / 2:
                raise Refusal(f"Restoring {source} needs more disk space. Free some first.")
            archive.extractall(scratch, {_DATABASE, _CONFIG}.intersection(archive.namelist()))
    except (KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise _not_a_backup(source, error) from error


def _verify(path: Path, source: Path) -> None:
    try:
        with closing(Database(path)) as unmigrated:
            is_whole, tables = unmigrated.looks_whole(), unmigrated.tables()
    except sqlite3.DatabaseError as error:
        raise _not_a_backup(source, error) from error
    if missing := sorted({"messages", "claims"} - tables):
        raise _not_a_backup(source, f"no such table: {missing[-1]}")
    if not is_whole:
        raise _not_a_backup(source, "it fails SQLite's check")


def _not_a_backup(source: Path, cause: object) -> Refusal:
    return Refusal(f"{source} is not a whole memcal backup ({cause}). Nothing was changed.")


@contextmanager
def _quiet(home: Home) -> Iterator[None]:
    """No pass or dream may be halfway: it would write what it knew of the old state."""
    with ExitStack() as held:
        for lock in sorted(home.lock_path("").glob("*")):
            if lock.name.startswith(("source-", "dream", "journal")):
                held.enter_context(locked(lock))
        held.enter_context(locked(home.lock_path("rules")))
        yield


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    with locked(home.lock_path("backup")):
        _sweep(_folder(home))
        yield


def _sweep(folder: Path) -> None:
    for scratch in folder.glob("partial-*"):
        shutil.rmtree(scratch, ignore_errors=True)
    for draft in *folder.glob("*.zip.partial"), *map(whole_files.draft_of, _elsewhere(folder)):
        with suppress(OSError):
            draft.unlink()


def _elsewhere(folder: Path) -> list[Path]:
    listed = folder / _LIST
    return [Path(line) for line in listed.read_text().splitlines()] if listed.exists() else []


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
    with (
        whole_files.cleaning_up_on_signals(),
        tempfile.TemporaryDirectory(dir=_folder(home), prefix="partial-") as folder,
    ):
        yield Path(folder)
