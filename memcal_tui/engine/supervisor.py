"""Collectors, socket, outlets and nightly schedule. A file lock allows one engine a home."""

import gc
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial
from itertools import count

from memcal_tui import gate, priority
from memcal_tui.api import expiring
from memcal_tui.api.collector import Collector
from memcal_tui.api.failures import describe
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import messages, passes
from memcal_tui.config import Config
from memcal_tui.engine import outlets, schedule
from memcal_tui.engine.server import Server, answers
from memcal_tui.errors import MemcalError, SourceError
from memcal_tui.flags import definition
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.memory.items import item_store

TICK_SECONDS = 1.0
_TICKS_A_CHECKPOINT = 30
_WAIT_SECONDS = 30
_ANSWER_SECONDS = 3
_SHORTEST_PASS_GAP = 0.1
_SWITCH_SECONDS = 0.0002
_CLOCK_JUMP_SECONDS = 3600
STALLED = "stopped or stuck, so nothing is collected: resume it with 'fg', or end and restart it"


def is_running(home: Home) -> bool:
    return home.is_held("engine")


def is_stalled(home: Home) -> bool:
    """An engine holds the lock but does not answer, as after Ctrl+Z or SIGSTOP."""
    return is_running(home) and not answers(home, _ANSWER_SECONDS)


class Engine:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.serving = False
        """False while another process holds the lock."""
        self.problem: str | None = None
        """What is keeping it from its work, such as a damaged config."""
        self._stop = threading.Event()
        self._collectors: dict[str, Collector] = {}
        self._config: Config | None = None
        self._last_tick = 0.0
        self._ticks = count(1)
        self._erasing = outlets.Duty()

    def run(self, on_change: Callable[[], None] = lambda: None) -> None:
        """Until `stop`. While another engine runs, stand by to take over."""
        try:
            while not self._stop.is_set():
                with locked(self.home.lock_path("engine"), wait=False) as held:
                    if held:
                        self._serve(on_change)
                self._stop.wait(TICK_SECONDS / 2)
        finally:
            self.home.release()

    def stop(self) -> None:
        """Returns at once, and so does `run`: a collector stuck on a server is left behind."""
        self._stop.set()

    def _serve(self, on_change: Callable[[], None]) -> None:
        # A turn needs the interpreter back after every query, while a collector may be parsing.
        sys.setswitchinterval(_SWITCH_SECONDS)
        # A database that cannot be opened must stop the engine before it listens.
        self.home.db.outside_commits()
        with closing(Server(self.home)):
            self.serving = True
            on_change()
            threading.Thread(target=self._finish_steps, daemon=True).start()
            try:
                while True:
                    before, self.problem = self.problem, self._tick()
                    if before != self.problem:
                        on_change()
                    if self._stop.wait(TICK_SECONDS):
                        return
            finally:
                self.serving = False
                self._keep_collectors({})

    def _tick(self) -> str | None:
        try:
            self._erase_expired()
            self._notice_clock_set_back()
            if self.home.config is not self._config:
                self._reconfigure(self.home.config)
            for name in passes.due(self.home):
                if (collector := self._collectors.get(name)) and collector.waiting:
                    collector.interrupt.set()
            schedule.tick(self.home, self._stop)
            if next(self._ticks) % _TICKS_A_CHECKPOINT == 0:
                self.home.db.checkpoint()
            outlets.tick(self.home)
        except Exception as error:
            return describe(error, self.home.path)
        return None

    def _reconfigure(self, config: Config) -> None:
        same_owner = self._config is not None and self._config.owner == config.owner
        self._keep_collectors(
            {
                name: collector
                for name, collector in self._collectors.items()
                if same_owner and collector.config == config.sources.get(name)
            }
        )
        for name, source in config.sources.items():
            if name not in self._collectors and not source.paused:
                self._collectors[name] = collector = Collector(self.home, source)
                threading.Thread(
                    target=_collect_until_stopped, args=[collector], daemon=True
                ).start()
        self._config = config

    def _keep_collectors(self, kept: dict[str, Collector]) -> None:
        for name, collector in self._collectors.items():
            if name not in kept:
                collector.stopped = True
                collector.interrupt.set()
        self._collectors = kept

    def _erase_expired(self) -> None:
        if self._erasing.is_free(self.home.clock.now()) and expiring.has_work(self.home):
            self._erasing.start(self.home, partial(expiring.erase_from_files, self.home))

    def _notice_clock_set_back(self) -> None:
        """While the clock was ahead, links seemed to have lapsed and flagged nothing."""
        db, now = self.home.db, self.home.clock.now()
        latest = self._last_tick or messages.last_arrival(db)
        if (latest or 0) > now + _CLOCK_JUMP_SECONDS:
            with db.writing():
                for item_id in item_store.current_ids(db, now):
                    definition.refresh_item(db, now, item_id)
        self._last_tick = now

    def _finish_steps(self) -> None:
        """Whatever a crash, or a turn that could not wait, has left of the steps after ingest."""
        priority.work_in_background()
        pause, settled = TICK_SECONDS / 2, None
        while not self._stop.wait(pause):
            try:
                home = self.home
                state = home.db.outside_commits(), home.config, home.clock.today()
                if state != settled:
                    _load_what_turns_need()
                    after_ingest(home)
                    gate.warm_up(home)
                    settled = state
                pause = TICK_SECONDS
            except Exception as error:
                describe(error, self.home.path)
                pause = _WAIT_SECONDS
        self.home.release()


@cache
def _load_what_turns_need() -> None:
    import memcal_tui.archive.turns.conversations
    import memcal_tui.gate.work
    import memcal_tui.memory.events.event_write
    import memcal_tui.memory.items.reviewing  # noqa: F401

    # Each full collection would walk all that was just loaded, and stop a turn for 50 ms.
    gc.freeze()


def _collect_until_stopped(collector: Collector) -> None:
    priority.work_in_background()
    home, news = collector.home, True
    while not collector.stopped:
        collector.interrupt.clear()
        try:
            if news or collector.config.name in passes.due(home):
                with suppress(SourceError):
                    collector.collect()
                threading.Event().wait(_SHORTEST_PASS_GAP)
            news = not collector.stopped and collector.wait(_WAIT_SECONDS)
        except Exception as error:
            # Not even the failure could be recorded. The source will be named as overdue.
            collector.close()
            news = not isinstance(error, MemcalError)
            describe(error, home.path)
            threading.Event().wait(5 * TICK_SECONDS)
    collector.close()
    home.release()
