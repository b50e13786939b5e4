"""When the next dream is due. The engine asks on every tick, so this imports little."""

from datetime import datetime, time, timedelta

from memcal_tui.archive import source_rows
from memcal_tui.clock import HOUR
from memcal_tui.dream.dream_config import dream_settings
from memcal_tui.dream.llm.exchange import PASSING
from memcal_tui.home import Home

_TRIES_A_NIGHT = 3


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
        born = source_rows.first_began_at(db)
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
