"""Reads dream's runs for the brief, the schedule, the journal and the screens.

It is plain SQL, and lies below them all, because none of them may wait for the ORM to load.
`dream.records` writes these tables.
"""

from collections.abc import Sequence

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.store.database import Database, from_json

_NIGHTLY = "cause != 'draft'"


class RunStatus(msgspec.Struct, frozen=True):
    id: int
    began_at: float
    state: str
    model: str | None


class Run(msgspec.Struct, frozen=True, array_like=True):
    """A run, with the totals of its calls."""

    id: int
    cause: str
    """`schedule`, `owner` or `draft`."""
    began_at: float
    ended_at: float | None
    state: str
    """`running`, `done`, `failed` or `interrupted`."""
    error: str | None
    model: str | None
    after_change: int
    last_change: int | None
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    reviewed: int
    remarks: list[str]
    """What the mechanical steps did, and what remains."""


def recent(db: Database, limit: int) -> list[RunStatus]:
    """Newest first, without drafts."""
    return _statuses(db, "1", limit=limit)


def last_finished(db: Database) -> RunStatus | None:
    return next(iter(_statuses(db, "state IN ('done', 'failed')")), None)


def last_fault(db: Database) -> str | None:
    """The fault of the last dream's last call."""
    fault: str | None = db.value(
        f"""SELECT fault FROM dream_calls WHERE run_id = (
        SELECT max(id) FROM dream_runs WHERE {_NIGHTLY}) ORDER BY id DESC LIMIT 1"""
    )
    return fault


def runs(db: Database, limit: int = 1) -> list[Run]:
    """Newest first, drafts among them."""
    return _select(db, "1", limit=limit)


def run(db: Database, run_id: int) -> Run:
    for found in _select(db, "id = ?", [run_id]):
        return found
    raise Refusal(f"There is no dream {run_id}. List them with 'memcal dream list'.")


def last_dream(db: Database) -> Run | None:
    return next(iter(_select(db, _NIGHTLY)), None)


def run_during(db: Database, change_id: int) -> RunStatus | None:
    """The dream that was running when this change was made."""
    spans = "after_change < ?1 AND coalesce(last_change, ?1) >= ?1"
    return next(iter(_statuses(db, spans, [change_id])), None)


def _statuses(
    db: Database, where: str, parameters: Sequence[object] = (), limit: int = 1
) -> list[RunStatus]:
    rows = db.rows(
        f"""SELECT id, began_at, state, model FROM dream_runs
        WHERE {_NIGHTLY} AND {where} ORDER BY id DESC LIMIT {limit:d}""",
        parameters,
    )
    return [RunStatus(*row) for row in rows]


def _select(
    db: Database, where: str, parameters: Sequence[object] = (), limit: int = 1
) -> list[Run]:
    rows = db.rows(
        f"""SELECT r.id, cause, began_at, ended_at, r.state, r.error, model, after_change,
            last_change, count(c.id), total(input_tokens), total(cached_tokens),
            total(output_tokens), total(reviewed), remarks
        FROM (SELECT * FROM dream_runs WHERE {where} ORDER BY id DESC LIMIT {limit:d}) r
        LEFT JOIN dream_calls c ON c.run_id = r.id GROUP BY r.id ORDER BY r.id DESC""",
        parameters,
    )
    decoded = [(*row[:-1], from_json(row[-1])) for row in rows]
    return msgspec.convert(decoded, list[Run], strict=False)
