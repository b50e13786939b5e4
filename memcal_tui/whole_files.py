"""Writes a new file so that it appears whole or not at all."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from memcal_tui.errors import Refusal


def draft_of(target: Path) -> Path:
    """Where a kill can leave a part, on a system that has no nameless files."""
    return target.with_name(f"{target.name}.partial")


@contextmanager
def new_file(target: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it."""
    if os.path.lexists(target):
        raise Refusal(f"{target} exists. Name a new file.")
    draft = draft_of(target)
    with cleaning_up_on_signals():
        try:
            draft.unlink(missing_ok=True)
            nameless = _open_nameless(target.parent)
            descriptor = nameless or os.open(draft, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
            with open(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
                if nameless:
                    # Only with a folder's descriptor does Python follow the link in /proc.
                    os.link(f"/proc/self/fd/{descriptor}", target, src_dir_fd=descriptor)
                else:
                    draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Lets `finally` blocks run when the process is told to end."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGTERM, signal.SIGHUP) if in_main_thread else ()
    unhandled = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, _exit)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _exit(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)


def _open_nameless(folder: Path) -> int | None:
    if (nameless := getattr(os, "O_TMPFILE", 0)) and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):
            return os.open(folder, nameless | os.O_RDWR, 0o600)
    return None
