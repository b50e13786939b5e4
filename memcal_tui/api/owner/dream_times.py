"""When the next dream is due. The engine asks on every tick, so this imports little."""

from datetime import datetime, time, timedelta

from memcal_tui.archive import source_rows
from memcal_tui.clock import HOUR
from memcal_tui.dream.dream_config import dream_settings
from memcal_tui.dream.llm.exchange import PASSING
from memcal_tui.home import Home
from memcal_tui.store import dream_status

_TRIES_A_NIGHT = 3


def next_dream(home: Home) -> float:
    """When the schedule wants the next one. In the past if it is due."""
    db, now = home.db, home.clock.now()
    latest, coming = _appointments(home, now)
    # A run dated in the future comes from a clock that has since been set back.
    recent = dream_status.recent(db, _TRIES_A_NIGHT)
    tonight = [run for run in recent if latest <= run.began_at <= now + HOUR]
    if not tonight:
        born = source_rows.first_began_at(db)
        return latest if born is not None and born < latest else coming
    last = tonight[0]
    if last.state == "running":
        return last.began_at
    may_retry = last.state == "failed" and len(tonight) < _TRIES_A_NIGHT
    # Only a model that was away can do better tonight: after waking, the network is often down.
    if may_retry and dream_status.last_fault(db) in PASSING:
        return min(last.began_at + HOUR, coming)
    return coming


def _appointments(home: Home, now: float) -> tuple[float, float]:
    """The last time of day for a dream that has passed, and the next."""
    at = time.fromisoformat(dream_settings(home.config).at)
    today, zone = home.clock.local(now).date(), home.clock.zone
    around = [datetime.combine(today + timedelta(n), at, zone).timestamp() for n in (-1, 0, 1)]
    return (around[1], around[2]) if around[1] <= now else (around[0], around[1])
