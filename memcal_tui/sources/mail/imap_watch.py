"""Notices new mail: by IDLE in the main folder, and by asking after the others in turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from memcal_tui.sources.mail.mailbox import Mailbox, Position

SWEEP_SECONDS = 5.0
_SWEEP_FOLDERS = 10
_TICK_SECONDS = 0.3
_PAUSE_SECONDS = 0.2


class Watch:
    def __init__(self, mailbox: Mailbox) -> None:
        self.positions: dict[str, Position] = {}
        """Where each folder stood when it was last listed, the main one first."""
        self.news: list[str] = []
        """The folders that ended the last wait."""
        self._mailbox = mailbox
        self._checked_at = 0.0
        self._turn = 0
        self._sweep_due = 0.0

    def changed(self, *, others: bool = True) -> list[str]:
        """Which have news, of the main folder and the next few others."""
        main, *rest = self.positions
        names = []
        if others:
            names = (rest[self._turn :] + rest[: self._turn])[:_SWEEP_FOLDERS]
            self._turn = (self._turn + len(names)) % max(len(rest), 1)
        # The main folder comes last, to leave the least time for mail to slip in before IDLE.
        return [
            name for name in (*names, main) if self._mailbox.position(name) != self.positions[name]
        ]

    def wait(self, seconds: float, interrupt: Event) -> bool:
        main = next(iter(self.positions))
        deadline = time.monotonic() + seconds
        stirred = False
        with self._cut_short_by(interrupt):
            while not interrupt.is_set():
                if sweep := time.monotonic() >= self._sweep_due:
                    self._sweep_due = time.monotonic() + SWEEP_SECONDS
                if sweep or stirred:
                    # A server that greets every IDLE with a remark must not set off a busy loop.
                    interrupt.wait(self._checked_at + _PAUSE_SECONDS - time.monotonic())
                    self.news = self.changed(others=sweep)
                    self._checked_at = time.monotonic()
                    if self.news:
                        return True
                if (left := deadline - time.monotonic()) <= 0:
                    break
                stirred = self._mailbox.stirs(main, min(left, _TICK_SECONDS))
        return False

    @contextmanager
    def _cut_short_by(self, interrupt: Event) -> Iterator[None]:
        """A server that hangs in the middle of a command must not hold up quitting."""
        finished = Event()

        def guard() -> None:
            while not finished.wait(_TICK_SECONDS):
                if interrupt.is_set() and not finished.wait(_TICK_SECONDS * 1.5):
                    self._mailbox.cut()
                    return

        Thread(target=guard, name="imap-guard", daemon=True).start()
        try:
            yield
        finally:
            finished.set()
