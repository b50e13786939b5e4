"""The brief's line for a dream that failed or is overdue."""

from memcal_tui.archive import source_rows
from memcal_tui.clock import HOUR
from memcal_tui.home import Home
from memcal_tui.plans import wording
from memcal_tui.store import dream_status

_OVERDUE_AFTER = 30 * HOUR


def dream_lines(home: Home, now: float) -> list[str]:
    last = dream_status.last_finished(home.db)
    if last is None:
        # Until a model is chosen or a dream has run, nobody is counting on one.
        since = home.config.has("model") and source_rows.first_began_at(home.db)
        late = since and now - since > _OVERDUE_AFTER
        return ["Dream is overdue: none has run yet."] if late else []
    began, state = last.began_at, last.state
    if now - began <= _OVERDUE_AFTER and state == "done":
        return []
    stamp = wording.stamp(home.clock.local(began), home.clock.local(now))
    if state == "failed":
        return [f"The last dream ({stamp}) failed, so plans may be out of date."]
    return [f"Dream is overdue: the last was {stamp}."]
