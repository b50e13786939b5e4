"""Turns any failure into words that can be shown."""

from contextlib import suppress
from pathlib import Path

from memcal_tui.errors import MemcalError
from memcal_tui.store.database import explain
from memcal_tui.store.driver import sqlite3
from memcal_tui.text import one_line, printable

LOG_NAME = "errors.log"
_LOG_BYTES = 1_000_000


def describe(error: BaseException, home: Path | None = None) -> str:
    """The cause and remedy. An unforeseen error's stack goes to the home's log."""
    if isinstance(error, MemcalError):
        return printable(str(error))
    if isinstance(error, sqlite3.Error):
        return explain(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{one_line(str(error.filename))}: " if error.filename else ""
        return (
            f"{where}{error.strerror}. Check the path, its permissions and the disk's free space."
        )
    if home:
        _log(error, home / LOG_NAME)
    return f"Unexpected {type(error).__name__}. Please report it, with {LOG_NAME} from the home."


def _log(error: BaseException, path: Path) -> None:
    import traceback

    # Frames only: an exception's own text can hold a secret or someone's message.
    frames = "".join(traceback.format_tb(error.__traceback__))
    with suppress(OSError):
        path.touch(0o600)
        with path.open("w" if path.stat().st_size > _LOG_BYTES else "a") as log:
            log.write(f"{frames}{type(error).__name__}\n\n")
