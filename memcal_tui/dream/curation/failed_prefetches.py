"""Turns the adapters' list of turns that got no brief into incidents.

An adapter cannot reach the database at such a moment, so it appends `EPOCH<TAB>HOST<TAB>SESSION`
to a file instead.
"""

from bisect import bisect_right
from collections import Counter, deque
from contextlib import suppress
from pathlib import Path

from memcal_tui.archive import incidents
from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.store.database import Database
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
    failures = Counter(each for line in lines if (each := _parsed(line)) and 0 < each[0] < latest)
    db = home.db
    # What a run recorded before it was killed is not recorded twice.
    failures -= Counter(
        db.rows(
            """SELECT at, subject, occasion FROM incidents
            WHERE kind = 'failed_prefetch' AND failed"""
        )
    )
    last = _unanswered(db)
    turns = _turns(db, min([min(failures)[0], *last.values()])) if failures else []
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
        if turns := _turns(db, at):
            with db.writing():
                incidents.success(db, turns[0], "failed_prefetch", host)


def _unanswered(db: Database) -> dict[str, float]:
    """For each host whose last incident is a failure, when that was."""
    newest = db.rows(
        """SELECT subject, at, failed, max(id) FROM incidents WHERE kind = 'failed_prefetch'
        GROUP BY subject"""
    )
    return {host: at for host, at, failed, _ in newest if failed}


def _turns(db: Database, after: float) -> list[float]:
    return db.column(
        """SELECT arrived_at FROM messages WHERE role = 'user' AND arrived_at > ?
        AND source_id = (SELECT id FROM sources WHERE name = 'turns') ORDER BY 1""",
        [after],
    )


def _first_between(turns: list[float], after: float | None, before: float) -> float | None:
    place = len(turns) if after is None else bisect_right(turns, after)
    return turns[place] if place < len(turns) and turns[place] < before else None
