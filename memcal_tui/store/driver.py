"""The SQLite build in use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3
else:
    try:
        from pysqlite3 import dbapi2 as sqlite3
    except ImportError:
        import sqlite3

__all__ = ["journal_mode", "sqlite3"]


def journal_mode(version: tuple[int, int, int] = sqlite3.sqlite_version_info) -> str:
    """WAL, except in builds whose checkpoints can corrupt it (sqlite.org/wal.html#walresetbug)."""
    backported = (3, 44, 6) <= version < (3, 45, 0) or (3, 50, 7) <= version < (3, 51, 0)
    return "wal" if version >= (3, 51, 3) or backported else "delete"
