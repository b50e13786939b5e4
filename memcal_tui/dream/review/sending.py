"""Sends calls side by side. What is sent is saved first, and each answer as soon as it comes."""

import queue
import threading

from memcal_tui.archive import messages
from memcal_tui.dream.llm.exchange import Reply
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.records import Call, PlannedCall, call_records
from memcal_tui.dream.review import answer_schema, apply, retry
from memcal_tui.errors import MemcalError
from memcal_tui.store.database import Database

_STOP_NOTICED_SECONDS = 0.2


class Stopped(MemcalError):
    def __init__(self) -> None:
        super().__init__("The dream was stopped. The next one goes on from here.")


def still_visible(db: Database, pack: PlannedCall) -> bool:
    """False if the owner muted or purged any of it since it was packed."""
    return len(messages.visible_ids(db, pack.messages)) == len(pack.messages)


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


def _save_reply(db: Database, call_id: int, reply: Reply, draft: bool) -> None:
    with db.writing():
        reply = reply if reply.fault else _checked(reply, call_records.get(db, call_id))
        call_records.save_reply(db, call_id, reply)
        if reply.fault and not draft:
            retry.note_failure(db, call_records.get(db, call_id))


def _checked(reply: Reply, call: Call) -> Reply:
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
