"""Owns `dream_runs`: opens and closes the record of a run."""

from sqlmodel import col, func, select

from memcal_tui.clock import HOUR
from memcal_tui.dream.dream_config import Model
from memcal_tui.home import Home
from memcal_tui.memory.changes import recent_changes
from memcal_tui.store import dream_status, orm
from memcal_tui.store.database import Database, to_json
from memcal_tui.store.dream_status import Run
from memcal_tui.store.tables.dream_tables import DreamRunRow

_RESUMED_WITHIN = 12 * HOUR
_NEWEST = select(func.max(DreamRunRow.id))


def begin(home: Home, cause: str, model: Model | None) -> Run:
    row = DreamRunRow(
        cause=cause,
        began_at=home.clock.now(),
        model=model.name if model else None,
        after_change=recent_changes.last_change_id(home.db),
    )
    with home.db.writing(), orm.session(home.db) as session:
        session.add(row)
    assert row.id
    return dream_status.run(home.db, row.id)


def begin_or_resume(home: Home, cause: str, model: Model | None) -> Run:
    """Call with the dream lock. A run that was killed tonight goes on, with its budget."""
    with home.db.writing():
        if (last := dream_status.last_dream(home.db)) and last.state == "running":
            recent = 0 <= home.clock.now() - last.began_at < _RESUMED_WITHIN
            if recent and last.model == (model.name if model else None):
                return last
            end(home, last, "interrupted", None, [])
        return begin(home, cause, model)


def end(home: Home, run: Run, state: str, error: str | None, remarks: list[str]) -> Run:
    with home.db.writing(), orm.session(home.db) as session:
        row = session.get_one(DreamRunRow, run.id)
        row.state, row.error, row.remarks = state, error, to_json(remarks)
        row.ended_at, row.last_change = home.clock.now(), recent_changes.last_change_id(home.db)
    return dream_status.run(home.db, run.id)


def next_id(db: Database) -> int:
    with orm.session(db) as session:
        return (session.exec(_NEWEST).one() or 0) + 1


def dream_before(db: Database, run_id: int) -> int | None:
    """The id of the last earlier run that was not a draft."""
    earlier = _NEWEST.where(col(DreamRunRow.id) < run_id, DreamRunRow.cause != "draft")
    with orm.session(db) as session:
        return session.exec(earlier).one()
