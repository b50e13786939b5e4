"""How far each source has been checked."""

from typing import Literal

import msgspec

from memcal_tui.config import SourceConfig, collect_interval
from memcal_tui.home import Home
from memcal_tui.store.database import Database, from_json

State = Literal[
    "checked", "never checked", "catching up", "failed", "overdue", "paused", "removed", "imported"
]
OVERDUE_INTERVALS = 3
UNWATCHED: dict[State, str] = {
    "paused": "is paused",
    "removed": "was removed",
    "imported": "was a one-off import",
}
_CLOCK_SLACK = 120


class Coverage(msgspec.Struct):
    name: str
    state: State = "never checked"
    kind: str | None = None
    """None unless it is in the config."""
    id: int | None = None
    checked_through: float | None = None
    error: str | None = None
    progress: float | None = None
    written_at: float | None = None
    cut_off_at: float = 0
    """When the history cut-off was set or last moved."""
    history_before: float | None = None
    """None if nothing was filed as history."""
    set_aside: int = 0
    set_aside_at: float | None = None
    untraced: int = 0
    """Set aside in no known thread, and not yet reviewed."""
    due_at: float = 0
    gaps: list[str] = []
    signs_in: bool = False
    """With a browser or a device code."""

    @property
    def watched(self) -> bool:
        return self.state not in UNWATCHED


def coverage(home: Home) -> list[Coverage]:
    """The configured sources in their order, then imports and removed sources."""
    configured, now = home.config.sources, home.clock.now()
    found = {name: Coverage(name) for name in configured}
    for name, origin, gaps, *columns in home.db.rows(
        """SELECT name, origin, gaps, id, checked_through, error, progress, written_at,
            coalesce(cut_off_at, first_began_at), iif(has_history, history_before, NULL),
            set_aside, set_aside_at, untraced, due_at
        FROM sources WHERE origin != 'own'"""
    ):
        found[name] = Coverage(
            name, "imported" if origin == "import" else "removed", None, *columns
        )
        found[name].gaps = from_json(gaps)
    for name, config in configured.items():
        source = found[name]
        if (source.checked_through or 0) > now + _CLOCK_SLACK:
            # The clock was set back, so nobody knows when that pass really was.
            source.checked_through = None
        source.kind, source.state = config.kind, _state(source, config, now)
        source.signs_in = bool(config.oauth)
    return list(found.values())


def checked_through(sources: list[Coverage]) -> float | None:
    times = (source.checked_through for source in sources if source.watched)
    return min((time for time in times if time is not None), default=None)


def recent_passes(db: Database, since: float) -> dict[str, list[tuple[float, float]]]:
    """For each source, the stretches of time in which it was being checked. Up to eight days."""
    spans: dict[str, list[tuple[float, float]]] = {}
    for name, began, until in db.rows(
        """SELECT s.name, c.since, c.until FROM checked_spans c CROSS JOIN sources s
        ON s.id = c.source_id WHERE c.until >= ? ORDER BY c.since""",
        [since],
    ):
        spans.setdefault(name, []).append((began, until))
    return spans


def arrivals_by_hour(db: Database, since: float) -> dict[str, dict[int, int]]:
    """For each source, messages by the instant at which their hour began. Up to eight days."""
    counts: dict[str, dict[int, int]] = {}
    for name, hour, messages in db.rows(
        """SELECT s.name, h.hour, h.messages FROM hour_counts h CROSS JOIN sources s
        ON s.id = h.source_id WHERE h.hour > ? - 3600""",
        [since],
    ):
        counts.setdefault(name, {})[hour] = messages
    return counts


def _state(source: Coverage, config: SourceConfig, now: float) -> State:
    if config.paused:
        return "paused"
    if source.error:
        return "failed"
    if source.progress is not None:
        return "catching up"
    if source.checked_through is None:
        return "never checked"
    late = now - source.checked_through > OVERDUE_INTERVALS * collect_interval()
    return "overdue" if late else "checked"
