"""Why publishing, or an outlet for alerts, is failing."""

from typing import NamedTuple

from memcal_tui.store.database import Database


class OutletProblem(NamedTuple):
    problem: str
    since: float


def get(db: Database, outlet: str) -> OutletProblem | None:
    row = db.row("SELECT problem, since FROM outlet_problems WHERE outlet = ?", [outlet])
    return OutletProblem(*row) if row else None


def record(db: Database, now: float, outlet: str, problem: str | None) -> None:
    """None says that it works. It writes only on a change, so that an idle engine stays idle."""
    held = get(db, outlet)
    if problem == (held.problem if held else None):
        return
    with db.writing():
        db.run("DELETE FROM outlet_problems WHERE outlet = ?", [outlet])
        if problem:
            since = held.since if held else now
            db.run("INSERT INTO outlet_problems VALUES (?, ?, ?)", [outlet, problem, since])
