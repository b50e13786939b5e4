"""Keeps the database and the network off the UI loop."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from memcal_tui.api.expiring import erase_expired
from memcal_tui.api.failures import describe
from memcal_tui.api.views.home_version import home_version
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home

Result = TypeVar("Result")
_QUIET_SECONDS = 0.45
_BUSY_SECONDS = 0.8
"""After a change, so that a long collection is not redrawn at every batch."""


class Background:
    """Whatever goes wrong in a job comes back as a `MemcalError` that can be shown."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._writer = ThreadPoolExecutor(1, "memcal-write")
        self.stopping = threading.Event()

    async def read(self, job: Callable[[], Result]) -> Result:
        """For anything that may be slow. Quitting does not wait for it."""
        future: Future[Result] = Future()
        run = contextvars.copy_context().run

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(run(self._described, job))
                except MemcalError as error:
                    future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return await asyncio.wrap_future(future)

    async def write(self, job: Callable[[], Result]) -> Result:
        """In the order asked for. A decision made just before quitting is still saved."""
        run = contextvars.copy_context().run
        future = self._writer.submit(lambda: run(self._described, job))
        return await asyncio.shield(asyncio.wrap_future(future))

    def _described(self, job: Callable[[], Result]) -> Result:
        try:
            erase_expired(self._home)
            return job()
        except MemcalError:
            raise
        except Exception as error:
            raise MemcalError(describe(error, self._home.path)) from error
        finally:
            self._home.release()

    def watch(self, on_change: Callable[[], object]) -> None:
        """Until `stop`: reports any process's write, an edit of the config, and each new minute."""
        before = None
        while True:
            now = home_version(self._home)
            busy, before = now != before, now
            if busy:
                on_change()
            if self.stopping.wait(_BUSY_SECONDS if busy else _QUIET_SECONDS):
                return

    def stop(self) -> None:
        self.stopping.set()
        self._writer.shutdown(wait=False)
