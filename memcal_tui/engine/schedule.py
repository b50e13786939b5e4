"""The engine's duty: start the nightly dream, and keep the journal level during the day."""

import threading
from collections.abc import Callable

from memcal_tui import journal, priority
from memcal_tui.api.failures import describe
from memcal_tui.api.owner.dream_times import next_dream
from memcal_tui.archive import passes
from memcal_tui.home import Home

_TICKS_FOR_SOURCES = 120
_TICKS_OF_CALM, _TICKS_BEHIND = 2, 60
_TICKS_AFTER_TROUBLE = 300


def tick(home: Home, stop: threading.Event) -> None:
    """Returns at once. When idle it costs three small queries."""
    home.kept(Schedule).tick(home, stop)


class Schedule:
    """Waits are counted in ticks, which stand still while the machine sleeps."""

    def __init__(self) -> None:
        self.worker: threading.Thread | None = None
        self._resting = 0
        self._held_for_sources = 0
        self._newest: int | None = None
        self._calm = self._behind = 0

    def tick(self, home: Home, stop: threading.Event) -> None:
        if self.worker and self.worker.is_alive():
            return
        if self._resting:
            self._resting -= 1
        elif self._journal_is_due(home):
            self._start(home, lambda: journal.catch_up(home))
        elif self._dream_is_due(home):
            self._start(home, lambda: _dream(home, stop))

    def _dream_is_due(self, home: Home) -> bool:
        # A run that is still `running` is due only if its process has died.
        if next_dream(home) > home.clock.now() or home.is_held("dream"):
            return False
        # After sleep the sources go first, so that the dream reads what came meanwhile.
        self._held_for_sources += 1
        if self._held_for_sources <= _TICKS_FOR_SOURCES and passes.due(home):
            return False
        self._held_for_sources = 0
        return True

    def _journal_is_due(self, home: Home) -> bool:
        """Once a burst of changes has ended, so that it does not compete with the turn."""
        newest = journal.behind(home.db)
        self._calm = self._calm + 1 if newest and newest == self._newest else 0
        self._behind = self._behind + 1 if newest else 0
        self._newest = newest
        return self._calm >= _TICKS_OF_CALM or self._behind >= _TICKS_BEHIND

    def _start(self, home: Home, work: Callable[[], object]) -> None:
        def guarded() -> None:
            priority.work_in_background()
            try:
                work()
            except Exception as error:
                describe(error, home.path)
                self._resting = _TICKS_AFTER_TROUBLE
            finally:
                home.release()

        self._calm = self._behind = 0
        self.worker = threading.Thread(target=guarded, daemon=True)
        self.worker.start()


def _dream(home: Home, stop: threading.Event) -> None:
    from memcal_tui.api.owner import dreaming

    dreaming.dream(home, stop=stop, cause="schedule")
