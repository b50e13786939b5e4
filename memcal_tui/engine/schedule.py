"""The engine's duty: start the nightly dream, and keep the journal level during the day."""

import threading
from collections.abc import Callable
from datetime import datetime, time, timedelta

from memcal_tui import journal, priority
from memcal_tui.api.failures import describe
from memcal_tui.archive import passes
from memcal_tui.clock import HOUR
from memcal_tui.dream.dream_config import dream_settings
from memcal_tui.dream.llm.exchange import PASSING
from memcal_tui.home import Home

_TRIES_A_NIGHT = 3
_TICKS_FOR_SOURCES = 120
_TICKS_OF_CALM, _TICKS_BEHIND = 2, 60
_TICKS_AFTER_TROUBLE = 300


def tick(home: Home, stop: threading.Event) -> None:
    """Returns at once. When idle it costs three small queries."""
    home.kept(Schedule).tick(home, stop)


def next_dream(home: Home) -> float:
    """When the schedule wants the next one. In the past if it is due."""
    db, now = home.db, home.clock.now()
    latest, coming = _appointments(home, now)
    # A run dated in the future comes from a clock that has since been set back.
    tonight = db.rows(
        f"""SELECT state, began_at FROM (SELECT * FROM dream_runs WHERE cause != 'draft'
            ORDER BY id DESC LIMIT {_TRIES_A_NIGHT}) WHERE began_at BETWEEN ? AND ?
        ORDER BY id DESC""",
        [latest, now + HOUR],
    )
    if not tonight:
        born = db.value("SELECT min(first_began_at) FROM sources")
        return latest if born is not None and born < latest else coming
    state, began = tonight[0]
    if state == "running":
        return float(began)
    if state == "failed" and len(tonight) < _TRIES_A_NIGHT and _model_was_away(home):
        return min(float(began) + HOUR, coming)
    return coming


def _model_was_away(home: Home) -> bool:
    """Only then can the same night go better: after waking, the network is often not up yet."""
    last = """SELECT fault FROM dream_calls WHERE run_id = (
        SELECT max(id) FROM dream_runs WHERE cause != 'draft') ORDER BY id DESC LIMIT 1"""
    return home.db.value(last) in PASSING


def _appointments(home: Home, now: float) -> tuple[float, float]:
    """The last time of day for a dream that has passed, and the next."""
    at = time.fromisoformat(dream_settings(home.config).at)
    today, zone = home.clock.local(now).date(), home.clock.zone
    around = [datetime.combine(today + timedelta(n), at, zone).timestamp() for n in (-1, 0, 1)]
    return (around[1], around[2]) if around[1] <= now else (around[0], around[1])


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
