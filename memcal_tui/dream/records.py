"""Saved runs and calls. Plain SQL, so that reading them loads neither the ORM nor a client."""

from collections.abc import Sequence

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.memory.changes import change_history
from memcal_tui.store.database import Database, from_json, json_list, to_json

KEPT_DAYS = 30
"""For so long, a call keeps its text."""


class ThreadPart(msgspec.Struct, frozen=True):
    """One thread's share of a call."""

    thread: int
    messages: list[int]
    quiet: bool = False
    cut: list[int] = []
    """Too long to be shown whole, so the call cannot clear them."""


class Call(msgspec.Struct, frozen=True, array_like=True):
    id: int
    run_id: int
    reader: str
    parts: list[ThreadPart]
    events: list[int]
    state: str
    """`sent`, `answered` or `failed`."""
    fault: str | None
    error: str | None
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    parts_settled: int
    reviewed: int
    verdicts: list[str]
    """What became of each thing that the model said."""
    erased: bool

    @property
    def is_closing(self) -> bool:
        """It holds no thread, and asks which of the night's events are duplicates."""
        return not self.parts


class Texts(msgspec.Struct, frozen=True):
    """Exactly what was sent, in order, and what came back. Empty once purged or expired."""

    instructions: str
    agenda: str
    prompt: str
    answer: str


class Run(msgspec.Struct, frozen=True, array_like=True):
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
    remarks: list[str]
    """What the mechanical steps did, and what remains."""
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    reviewed: int


def runs(
    db: Database, where: str = "1", parameters: Sequence[object] = (), limit: int = 1
) -> list[Run]:
    """Newest first."""
    rows = db.rows(
        f"""SELECT r.id, cause, began_at, ended_at, r.state, r.error, model, after_change,
            last_change, remarks, count(c.id), total(input_tokens), total(cached_tokens),
            total(output_tokens), total(reviewed)
        FROM (SELECT * FROM dream_runs WHERE {where} ORDER BY id DESC LIMIT {limit:d}) r
        LEFT JOIN dream_calls c ON c.run_id = r.id GROUP BY r.id ORDER BY r.id DESC""",
        parameters,
    )
    return msgspec.convert([_decoded(row, 9) for row in rows], list[Run], strict=False)


def run(db: Database, number: int) -> Run:
    for found in runs(db, "id = ?", [number]):
        return found
    raise Refusal(f"There is no dream {number}. List them with 'memcal dream list'.")


def calls(db: Database, where: str, parameters: Sequence[object] = ()) -> list[Call]:
    """In the order in which they were made."""
    columns = ", ".join(Call.__struct_fields__)
    rows = db.rows(f"SELECT {columns} FROM dream_calls WHERE {where} ORDER BY id", parameters)
    return msgspec.convert([_decoded(row, 3, 4, 13) for row in rows], list[Call], strict=False)


def texts(db: Database, call: int) -> Texts:
    columns = ", ".join(Texts.__struct_fields__)
    if row := db.row(f"SELECT {columns} FROM dream_calls WHERE id = ?", [call]):
        return Texts(*row)
    raise Refusal(f"There is no call {call}. 'memcal dream show' lists a dream's calls.")


def changes(db: Database, of: Run) -> list[change_history.Entry]:
    """What it changed or proposed, oldest first."""
    return change_history.select(
        db,
        """c.id > ? AND c.id <= coalesce(?, c.id) AND c.writer = 'dream' AND c.kind != 'review'
        AND c.outcome != 'unchanged' ORDER BY c.id""",
        [of.after_change, of.last_change],
    )


def origin(db: Database, change: change_history.Entry) -> tuple[int | None, str | None]:
    """The dream that made a change, and the model if the change rests on its answer."""
    found = change.writer == "dream" and db.row(
        """SELECT id, model FROM dream_runs WHERE cause != 'draft' AND after_change < ?1
        AND coalesce(last_change, ?1) >= ?1 ORDER BY id DESC LIMIT 1""",
        [change.id],
    )
    if not found:
        return None, None
    # Curation, calibration and carrying out a calendar's proposal ask no model.
    asked = change.kind in ("add", "correct", "merge", "remember") and not change.target
    return found[0], found[1] if asked else None


def forget(db: Database, messages: list[int]) -> None:
    """Erase the saved inputs and answers that hold these messages. Call inside a transaction."""
    holding = f"SELECT call_id FROM dream_shown WHERE message_id IN {json_list()}"
    _erase(db, db.column(holding, [to_json(messages)]))


def expire(db: Database, now: float) -> None:
    """Erase the text of old calls. Their counts stay, and what was read is recorded elsewhere."""
    old = """SELECT c.id FROM dream_runs r CROSS JOIN dream_calls c ON c.run_id = r.id
        WHERE r.began_at < ? AND NOT c.erased"""
    _erase(db, db.column(old, [now - KEPT_DAYS * DAY]))


def _erase(db: Database, calls: list[int]) -> None:
    db.run(
        f"""UPDATE dream_calls SET instructions = '', agenda = '', prompt = '', answer = '',
        events = '[]', verdicts = '[]', erased = 1, settled = 1 WHERE id IN {json_list()}""",
        [to_json(calls)],
    )
    db.run(f"DELETE FROM dream_shown WHERE call_id IN {json_list()}", [to_json(calls)])


def _decoded(row: Sequence[object], *json_columns: int) -> list[object]:
    return [from_json(str(cell)) if at in json_columns else cell for at, cell in enumerate(row)]
