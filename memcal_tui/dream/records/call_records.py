"""Owns `dream_calls` and `dream_shown`: what each call sent, what came back and what it settled."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Executable, Row, bindparam
from sqlmodel import col, delete, not_, select, text, update

from memcal_tui.clock import DAY
from memcal_tui.dream.llm.exchange import Reply
from memcal_tui.dream.records import KEPT_DAYS, Call, PlannedCall, Texts
from memcal_tui.errors import Refusal
from memcal_tui.store import dream_texts, orm
from memcal_tui.store.database import Database, from_json, to_json
from memcal_tui.store.tables.dream_tables import DreamCallRow, DreamRunRow, DreamShownRow

_ID, _RUN_ID = col(DreamCallRow.id), col(DreamCallRow.run_id)
_JSON_COLUMNS = ("parts", "events", "verdicts")

# Built once: building a statement takes longer than running it.
_THIS_CALL = col(DreamCallRow.id) == bindparam("call_id")
_SHOWN_IN_CALL = col(DreamShownRow.call_id) == bindparam("call_id")
_CALLS = select(*(getattr(DreamCallRow, name) for name in Call.__struct_fields__)).order_by(_ID)
_ONE_CALL = _CALLS.where(_THIS_CALL)
_OF_RUN = _CALLS.where(col(DreamCallRow.run_id) == bindparam("run_id"))
_CAUSE = select(DreamRunRow.cause).where(DreamRunRow.id == _RUN_ID).scalar_subquery()
_UNSETTLED = _CALLS.where(text("NOT settled"), _CAUSE != "draft")
_TEXTS = select(*(getattr(DreamCallRow, name) for name in Texts.__struct_fields__)).where(
    _THIS_CALL
)
_SHOWN = select(DreamShownRow.message_id).where(_SHOWN_IN_CALL)
_UPDATE = update(DreamCallRow).where(_THIS_CALL)


def get(db: Database, call_id: int) -> Call:
    return _calls(db, _ONE_CALL, call_id=call_id)[0]


def of_run(db: Database, run_id: int) -> list[Call]:
    """In the order in which they were made."""
    return _calls(db, _OF_RUN, run_id=run_id)


def unsettled(db: Database) -> list[Call]:
    """Those of dreams, not of drafts, that are unanswered or whose answer is not fully applied."""
    return _calls(db, _UNSETTLED)


def texts(db: Database, call_id: int) -> Texts:
    for row in _rows(db, _TEXTS, call_id=call_id):
        return Texts(**row._asdict())
    raise Refusal(f"There is no call {call_id}. 'memcal dream show' lists a dream's calls.")


def shown_messages(db: Database, call_id: int) -> set[int]:
    return {message_id for (message_id,) in _rows(db, _SHOWN, call_id=call_id)}


def save(
    db: Database, run_id: int, reader: str, planned: PlannedCall, replacing: int | None = None
) -> int:
    """Call inside a transaction. `replacing` is a call that was never answered."""
    if replacing:
        discard(db, replacing)
    row = DreamCallRow(
        id=replacing,
        run_id=run_id,
        reader=reader,
        parts=to_json(planned.parts),
        events=to_json(sorted(planned.events)),
        instructions=planned.request.instructions,
        agenda=planned.request.agenda,
        prompt=planned.request.prompt,
    )
    with orm.session(db) as session:
        session.add(row)
    assert row.id
    # Hundreds a call: as ORM rows they would cost more than the rest of the call.
    db.run_many("INSERT INTO dream_shown VALUES (?, ?)", [(row.id, m) for m in planned.messages])
    return row.id


def discard(db: Database, call_id: int) -> None:
    _run(db, delete(DreamShownRow).where(_SHOWN_IN_CALL), call_id=call_id)
    _run(db, delete(DreamCallRow).where(_THIS_CALL), call_id=call_id)


def save_reply(db: Database, call_id: int, reply: Reply) -> None:
    """A failed call has nothing to settle. One that was purged meanwhile keeps no answer."""
    erased = is_erased(db, call_id)
    _run(
        db,
        _UPDATE,
        call_id=call_id,
        state="failed" if reply.fault else "answered",
        fault=reply.fault,
        error=reply.error,
        input_tokens=reply.input_tokens,
        cached_tokens=reply.cached_tokens,
        output_tokens=reply.output_tokens,
        answer="" if erased else reply.text.encode(errors="replace").decode(),
        settled=erased or bool(reply.fault),
    )


def mark_settled(db: Database, call_id: int, verdicts: list[str]) -> None:
    _run(db, _UPDATE, call_id=call_id, settled=True, verdicts=to_json(verdicts))


# The next two run for every thread of a call, so they are plain SQL.


def is_erased(db: Database, call_id: int) -> bool:
    return bool(db.value("SELECT erased FROM dream_calls WHERE id = ?", [call_id]))


def mark_part_settled(db: Database, call_id: int, verdicts: list[str], reviewed: int = 0) -> None:
    earlier = from_json(db.value("SELECT verdicts FROM dream_calls WHERE id = ?", [call_id]))
    db.run(
        """UPDATE dream_calls SET parts_settled = parts_settled + 1, reviewed = reviewed + ?,
        settled = parts_settled + 1 = json_array_length(parts), verdicts = ?
        WHERE id = ? AND NOT erased""",
        [reviewed, to_json(earlier + verdicts), call_id],
    )


def expire(db: Database, now: float) -> None:
    """Erase the text of old calls. Their counts stay, and what was read is recorded elsewhere."""
    old = select(DreamRunRow.id).where(DreamRunRow.began_at < now - KEPT_DAYS * DAY)
    kept = select(_ID).where(_RUN_ID.in_(old) & not_(DreamCallRow.erased))
    dream_texts.erase_calls(db, [call_id for (call_id,) in _rows(db, kept)])


def _calls(db: Database, statement: Executable, **parameters: object) -> list[Call]:
    rows = [row._asdict() for row in _rows(db, statement, **parameters)]
    decoded = [row | {name: from_json(row[name]) for name in _JSON_COLUMNS} for row in rows]
    return msgspec.convert(decoded, list[Call])


def _rows(db: Database, statement: Executable, **parameters: object) -> Sequence[Row[Any]]:
    """Columns need no session, which would double the cost of a small query."""
    with orm.engine(db).connect() as connection:
        return connection.execute(statement, parameters).all()


def _run(db: Database, statement: Executable, **parameters: object) -> None:
    with orm.engine(db).connect() as connection:
        connection.execute(statement, parameters)
