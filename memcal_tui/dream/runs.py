"""Opens and closes the record of a run."""

from memcal_tui.clock import HOUR
from memcal_tui.dream import records
from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.records import Run
from memcal_tui.home import Home
from memcal_tui.store.database import to_json
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.dream_tables import DreamRunRow

_RESUMED_WITHIN = 12 * HOUR
_LAST_CHANGE = "(SELECT coalesce(max(id), 0) FROM changes)"


def begin(home: Home, cause: str, model: Model | None) -> Run:
    row = DreamRunRow(
        cause=cause,
        began_at=home.clock.now(),
        model=model.name if model else None,
        after_change=home.db.value(f"SELECT {_LAST_CHANGE}"),
    )
    with home.db.writing():
        return records.run(home.db, insert(home.db, row))


def begin_or_resume(home: Home, cause: str, model: Model | None) -> Run:
    """Call with the dream lock. A run that was killed tonight goes on, with its budget."""
    db = home.db
    with db.writing():
        for last in records.runs(db, "cause != 'draft'"):
            if last.state == "running":
                recent = 0 <= home.clock.now() - last.began_at < _RESUMED_WITHIN
                if recent and last.model == (model.name if model else None):
                    return last
                end(home, last, "interrupted", None, [])
        return begin(home, cause, model)


def end(home: Home, run: Run, state: str, error: str | None, remarks: list[str]) -> Run:
    with home.db.writing():
        home.db.run(
            f"""UPDATE dream_runs SET state = ?, error = ?, remarks = ?, ended_at = ?,
            last_change = {_LAST_CHANGE} WHERE id = ?""",
            [state, error, to_json(remarks), home.clock.now(), run.id],
        )
    return records.run(home.db, run.id)
