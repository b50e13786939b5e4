"""What the sources did in the last 24 hours."""

from msgspec import Struct

from memcal_tui.archive import coverage, source_rows
from memcal_tui.archive.coverage import Coverage
from memcal_tui.clock import DAY
from memcal_tui.home import Home

_PROBLEMS = 5


class SourcesOverview(Struct, frozen=True):
    sources: list[Coverage]
    arrivals: dict[str, dict[int, int]]
    """By source and hour, how many messages came."""
    checked_through: float | None


class SourceDay(Struct, frozen=True):
    arrivals: dict[int, int]
    checked: list[tuple[float, float]]
    problems: list[str]
    """Why messages were last set aside, newest first."""


def overview(home: Home) -> SourcesOverview:
    sources = coverage.coverage(home)
    arrivals = coverage.arrivals_by_hour(home.db, home.clock.now() - DAY)
    return SourcesOverview(sources, arrivals, coverage.checked_through(sources))


def last_day(home: Home, name: str) -> SourceDay:
    db, since = home.db, home.clock.now() - DAY
    return SourceDay(
        coverage.arrivals_by_hour(db, since).get(name, {}),
        coverage.recent_passes(db, since).get(name, []),
        source_rows.set_aside_problems(db, name)[::-1][:_PROBLEMS],
    )
