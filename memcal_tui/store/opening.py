"""Opens a database in the newest format, migrating it first if need be."""

from pathlib import Path

from memcal_tui.errors import MemcalError
from memcal_tui.store import database
from memcal_tui.store.driver import journal_mode

CACHE_KIB = 16_000


def open_database(path: Path, cache_kib: int = CACHE_KIB) -> database.Database:
    db = database.Database(path)
    try:
        _require_newest_format(db)
        db.connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;"
            f"PRAGMA cache_size = -{cache_kib}; PRAGMA journal_size_limit = 67108864;"
            f"PRAGMA synchronous = {'NORMAL' if journal_mode() == 'wal' else 'FULL'};"
        )
    except BaseException:
        db.close()
        raise
    return db


def _require_newest_format(db: database.Database) -> None:
    found = db.value("PRAGMA user_version")
    if found > database.FORMAT:
        raise MemcalError(
            f"{db.path} was written by a newer memcal-tui (format {found}; this one reads "
            f"up to {database.FORMAT}). Upgrade memcal-tui. The file was not changed."
        )
    if found < database.FORMAT or db.value("PRAGMA journal_mode") != journal_mode():
        from memcal_tui.store.migrate import upgrade

        upgrade(db)
