"""The brief's line for a dream that failed or is overdue."""

from memcal_tui.clock import HOUR
from memcal_tui.home import Home
from memcal_tui.plans import wording

_OVERDUE_AFTER = 30 * HOUR


def dream_lines(home: Home, now: float) -> list[str]:
    last = home.db.row(
        """SELECT began_at, state FROM dream_runs
        WHERE cause != 'draft' AND state IN ('done', 'failed') ORDER BY id DESC LIMIT 1"""
    )
    if last is None:
        # Until a model is chosen or a dream has run, nobody is counting on one.
        first = "SELECT min(first_began_at) FROM sources"
        since = home.config.has("model") and home.db.value(first)
        late = since and now - since > _OVERDUE_AFTER
        return ["Dream is overdue: none has run yet."] if late else []
    began, state = last
    if now - began <= _OVERDUE_AFTER and state == "done":
        return []
    stamp = wording.stamp(home.clock.local(began), home.clock.local(now))
    if state == "failed":
        return [f"The last dream ({stamp}) failed, so plans may be out of date."]
    return [f"Dream is overdue: the last was {stamp}."]
