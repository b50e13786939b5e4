"""Sends calls side by side. What is sent is saved first, and each answer as soon as it comes."""

import queue
import threading

from memcal_tui.dream import records
from memcal_tui.dream.llm.exchange import Reply
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.review import answer_schema, apply, retry
from memcal_tui.dream.review.budget import PlannedCall
from memcal_tui.errors import MemcalError
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.dream_tables import DreamCallRow

_STOP_NOTICED_SECONDS = 0.2


class Stopped(MemcalError):
    def __init__(self) -> None:
        super().__init__("The dream was stopped. The next one goes on from here.")


def save(
    db: Database, run: int, reader: str, pack: PlannedCall, replacing: int | None = None
) -> int:
    """Call inside a transaction. `replacing` is a call that was never answered."""
    db.run("DELETE FROM dream_calls WHERE id = ?", [replacing])
    db.run("DELETE FROM dream_shown WHERE call_id = ?", [replacing])
    row = DreamCallRow(
        id=replacing,
        run_id=run,
        reader=reader,
        parts=to_json(pack.parts),
        events=to_json(sorted(pack.events)),
        instructions=pack.request.instructions,
        agenda=pack.request.agenda,
        prompt=pack.request.prompt,
    )
    call = insert(db, row)
    db.run_many("INSERT INTO dream_shown VALUES (?, ?)", [(call, each) for each in pack.messages])
    return call


def still_visible(db: Database, pack: PlannedCall) -> bool:
    """False if the owner muted or purged any of it since it was packed."""
    hidden = f"SELECT 1 FROM messages WHERE id IN {json_list()} AND hidden"
    return not db.value(hidden, [to_json(list(pack.messages))])


def send(
    db: Database, client: ModelClient, packs: dict[int, PlannedCall], *, draft: bool = False
) -> None:
    replies: queue.SimpleQueue[tuple[int, Reply | Exception]] = queue.SimpleQueue()

    def ask(call: int) -> None:
        try:
            replies.put((call, client.ask(packs[call].request, answer_schema.schema())))
        except Exception as error:
            replies.put((call, error))

    # Daemons, so that quitting never waits for a slow model.
    for call in packs:
        threading.Thread(target=ask, args=[call], daemon=True).start()
    waiting = len(packs)
    while waiting:
        try:
            call, reply = replies.get(timeout=_STOP_NOTICED_SECONDS)
        except queue.Empty:
            if client.stop.is_set():
                raise Stopped from None
            continue
        if isinstance(reply, Exception):
            raise reply
        _save_reply(db, call, reply, draft)
        waiting -= 1


def _save_reply(db: Database, number: int, reply: Reply, draft: bool) -> None:
    with db.writing():
        (call,) = records.calls(db, "id = ?", [number])
        reply = reply if reply.fault else _checked(reply, call)
        db.run(
            """UPDATE dream_calls SET state = ?, fault = ?, error = ?, input_tokens = ?,
            cached_tokens = ?, output_tokens = ?, answer = iif(erased, '', ?),
            settled = settled OR ? WHERE id = ?""",
            [
                "failed" if reply.fault else "answered",
                reply.fault,
                reply.error,
                reply.input_tokens,
                reply.cached_tokens,
                reply.output_tokens,
                reply.text.encode(errors="replace").decode(),
                bool(reply.fault),
                number,
            ],
        )
        if reply.fault and not draft:
            retry.note_failure(db, *records.calls(db, "id = ?", [number]))


def _checked(reply: Reply, call: records.Call) -> Reply:
    remedy = "If this goes on, choose a stronger model."
    try:
        answer = answer_schema.parse(reply.text)
    except (ValueError, RecursionError):
        return reply.failing("answer", f"The model's answer was not in the form asked. {remedy}")
    if call.is_closing:
        if not answer.threads:
            return reply.failing("answer", f"The model compared no events. {remedy}")
    elif not any(any(apply.said_of(answer, part)) for part in call.parts):
        return reply.failing("answer", f"The model accounted for no message. {remedy}")
    return reply
