"""Turns the adapters' list of turns that got no brief into incidents.

An adapter cannot reach the database at such a moment, so it appends `EPOCH<TAB>HOST<TAB>SESSION`
to a file instead.
"""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sqlmodel import col, select

from memcal_tui.archive import incidents, messages
from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.incident_tables import IncidentRow
from memcal_tui.text import one_line

_NEWEST_LINES = 2000

Failure = tuple[float, str, str]


def collect(home: Home) -> None:
    listed, taken = home.path / "failed-prefetches", home.path / "failed-prefetches.taken"
    # Moved aside first, so that a line added meanwhile is kept for the next run.
    _record_file(home, taken)
    with suppress(FileNotFoundError):
        listed.rename(taken)
    _record_file(home, taken)
    _record_successes(home.db)


def _record_file(home: Home, path: Path) -> None:
    if not path.exists():
        return
    with path.open(encoding="utf-8", errors="replace") as file:
        lines = deque(file, _NEWEST_LINES)
    latest = home.clock.now() + DAY
    parsed = filter(None, map(_parsed, lines))
    failures = Counter(failure for failure in parsed if 0 < failure[0] < latest)
    db = home.db
    # What a run recorded before it was killed is not recorded twice.
    failures -= Counter((row.at, row.subject, row.occasion) for row in _recorded(db) if row.failed)
    last = _unanswered(db)
    turns = messages.turn_arrivals(db, min([min(failures)[0], *last.values()])) if failures else []
    with db.writing():
        for at, host, session in sorted(failures.elements()):
            if turn := _first_between(turns, last.get(host), at):
                incidents.success(db, turn, "failed_prefetch", host)
            incidents.failure(db, at, "failed_prefetch", host, session)
            last[host] = at
    path.unlink()


def _parsed(line: str) -> Failure | None:
    try:
        at, host, session = line.rstrip("\r\n").split("\t", 2)
        # Stamps are cut to whole seconds, and a turn within that second may have come before.
        return float(at) + 0.999, one_line(host, 40), one_line(session)
    except ValueError:
        return None


def _record_successes(db: Database) -> None:
    """An archived turn of the owner's shows that a prefetch got through."""
    for host, at in _unanswered(db).items():
        if turns := messages.turn_arrivals(db, at):
            with db.writing():
                incidents.success(db, turns[0], "failed_prefetch", host)


def _unanswered(db: Database) -> dict[str, float]:
    """For each host whose last incident is a failure, when that was."""
    newest = {row.subject: row for row in _recorded(db)}
    return {host: row.at for host, row in sorted(newest.items()) if row.failed}


def _recorded(db: Database) -> Sequence[IncidentRow]:
    recorded = select(IncidentRow).filter_by(kind="failed_prefetch").order_by(col(IncidentRow.id))
    with orm.session(db) as session:
        return session.exec(recorded).all()


def _first_between(turns: list[float], after: float | None, before: float) -> float | None:
    place = len(turns) if after is None else bisect_right(turns, after)
    return turns[place] if place < len(turns) and turns[place] < before else None
