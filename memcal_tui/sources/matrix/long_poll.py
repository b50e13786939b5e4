"""Waits for news from a Matrix server on a thread of its own, so that the waiter can leave."""

from threading import Event, Thread

from memcal_tui.errors import MemcalError
from memcal_tui.sources.matrix.matrix_api import MatrixApi

_HOLD_SECONDS = 25
_PAUSE_SECONDS = 0.25


class LongPoll:
    def __init__(self, api: MatrixApi, since: str) -> None:
        self.since = since
        self.ended = Event()
        """Set on news, or on a lost connection."""
        self._abandoned = Event()
        Thread(target=self._run, args=[api], name="matrix-poll", daemon=True).start()

    def abandon(self) -> None:
        self._abandoned.set()

    def _run(self, api: MatrixApi) -> None:
        since = self.since
        try:
            while not (reply := api.sync(since, 1, _HOLD_SECONDS)).has_news:
                since = reply.next_batch
                # A server that never holds its reply must not be asked without pause.
                if self._abandoned.wait(_PAUSE_SECONDS):
                    return
        except (MemcalError, RuntimeError):
            # httpx raises the second once its client is closed.
            self._abandoned.wait(_PAUSE_SECONDS)
        finally:
            self.ended.set()
