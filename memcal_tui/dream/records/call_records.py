"""Owns `dream_calls` and `dream_shown`: what each call sent, what came back and what it settled."""

from collections.abc import Collection

import msgspec
from sqlalchemy import ColumnElement
from sqlmodel import col, delete, not_, select, text, update

from memcal_tui.clock import DAY
from memcal_tui.dream.llm.exchange import Reply
from memcal_tui.dream.records import KEPT_DAYS, Call, PlannedCall, Texts
from memcal_tui.errors import Refusal
from memcal_tui.store import orm
from memcal_tui.store.database import Database, from_json, json_list, to_json
from memcal_tui.store.tables.dream_tables import DreamCallRow, DreamRunRow, DreamShownRow

_CALLS = select(*(getattr(DreamCallRow, name) for name in Call.__struct_fields__))
_TEXTS = select(*(getattr(DreamCallRow, name) for name in Texts.__struct_fields__))
_JSON_COLUMNS = ("parts", "events", "verdicts")
_ID, _RUN_ID = col(DreamCallRow.id), col(DreamCallRow.run_id)


def get(db: Database, call_id: int) -> Call:
    return _select(db, _is(call_id))[0]


def of_run(db: Database, run_id: int) -> list[Call]:
    """In the order in which they were made."""
    return _select(db, col(DreamCallRow.run_id) == run_id)


def unsettled(db: Database) -> list[Call]:
    """Those of dreams, not of drafts, that are unanswered or whose answer is not fully applied."""
    cause = select(DreamRunRow.cause).where(DreamRunRow.id == _RUN_ID).scalar_subquery()
    return _select(db, (cause != "draft") & text("NOT settled"))


def texts(db: Database, call_id: int) -> Texts:
    with orm.session(db) as session:
        if row := session.exec(_TEXTS.where(_is(call_id))).first():
            return Texts(*row)
    raise Refusal(f"There is no call {call_id}. 'memcal dream show' lists a dream's calls.")


def shown_messages(db: Database, call_id: int) -> set[int]:
    shown = select(DreamShownRow.message_id).where(DreamShownRow.call_id == call_id)
    with orm.session(db) as session:
        return set(session.exec(shown))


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
    with orm.session(db) as session:
        session.exec(delete(DreamShownRow).where(col(DreamShownRow.call_id) == call_id))
        session.exec(delete(DreamCallRow).where(_is(call_id)))


def save_reply(db: Database, call_id: int, reply: Reply) -> None:
    """A failed call has nothing to settle. One that was purged meanwhile keeps no answer."""
    with orm.session(db) as session:
        row = session.get_one(DreamCallRow, call_id)
        row.state = "failed" if reply.fault else "answered"
        row.fault, row.error = reply.fault, reply.error
        row.input_tokens, row.output_tokens = reply.input_tokens, reply.output_tokens
        row.cached_tokens = reply.cached_tokens
        row.answer = "" if row.erased else reply.text.encode(errors="replace").decode()
        row.settled |= bool(reply.fault)


def mark_settled(db: Database, call_id: int, verdicts: list[str]) -> None:
    with orm.session(db) as session:
        row = session.get_one(DreamCallRow, call_id)
        row.settled, row.verdicts = True, to_json(verdicts)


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


def forget(db: Database, message_ids: Collection[int]) -> None:
    """Erase the saved inputs and answers that hold these messages. Call inside a transaction."""
    # As JSON, since a purge can name more messages than SQLite takes parameters.
    listed = text(f"message_id IN {json_list(':ids')}").bindparams(ids=to_json(list(message_ids)))
    _erase(db, _ID.in_(select(DreamShownRow.call_id).where(listed)))


def expire(db: Database, now: float) -> None:
    """Erase the text of old calls. Their counts stay, and what was read is recorded elsewhere."""
    old = select(DreamRunRow.id).where(DreamRunRow.began_at < now - KEPT_DAYS * DAY)
    _erase(db, _RUN_ID.in_(old) & not_(DreamCallRow.erased))


def _erase(db: Database, which: ColumnElement[bool]) -> None:
    emptied = dict.fromkeys(Texts.__struct_fields__, "") | {"events": "[]", "verdicts": "[]"}
    with orm.session(db) as session:
        for call_id in session.exec(select(_ID).where(which)).all():
            call = update(DreamCallRow).where(_is(call_id))
            session.exec(call.values(**emptied, erased=True, settled=True))
            session.exec(delete(DreamShownRow).where(col(DreamShownRow.call_id) == call_id))


def _select(db: Database, which: ColumnElement[bool]) -> list[Call]:
    with orm.session(db) as session:
        rows = [row._asdict() for row in session.exec(_CALLS.where(which).order_by(_ID))]
    decoded = [row | {name: from_json(row[name]) for name in _JSON_COLUMNS} for row in rows]
    return msgspec.convert(decoded, list[Call])


def _is(call_id: int | None) -> ColumnElement[bool]:
    return col(DreamCallRow.id) == call_id
