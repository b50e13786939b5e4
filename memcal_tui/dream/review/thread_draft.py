"""The same review for one thread, on the owner's request. It only proposes, and clears nothing."""

import threading

from memcal_tui.archive import messages
from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.records import PlannedCall, ThreadPart, call_records, run_records
from memcal_tui.dream.review import answer_schema, apply, findings, sending, unread
from memcal_tui.dream.review.budget import PromptFrame
from memcal_tui.dream.review.retry import MOST_MESSAGES
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.memory.items.item_drafts import Result

_WHEN_NONE_IS_OPEN = 10


def draft(home: Home, model: Model, thread: int, stop: threading.Event) -> list[int]:
    """Returns the proposals that now wait for the owner."""
    db, client = home.db, ModelClient(model, stop)
    _ = client.key
    with db.writing():
        pack = _pack(home, model, thread)
        run = run_records.begin(home, "draft", model)
        call_id = call_records.save(db, run.id, model.reader, pack)
    try:
        sending.send(db, client, {call_id: pack}, draft=True)
        proposals, remarks = _propose(home, call_id)
    except BaseException as error:
        if isinstance(error, MemcalError):
            run_records.end(home, run, "failed", str(error), [])
        else:
            run_records.end(home, run, "interrupted", None, [])
        raise
    run_records.end(home, run, "done", None, remarks)
    return proposals


def _pack(home: Home, model: Model, thread: int) -> PlannedCall:
    """The thread's newest open messages that fit or, if none is open, its last few."""
    db = home.db
    one = next((other for other in unread.waiting(home) if other.thread == thread), None)
    found = unread.open_messages(db, one, model.reader, messages.newest_id(db)) if one else []
    message_ids = [message_id for message_id, _ in found][-MOST_MESSAGES:]
    if not message_ids:
        message_ids = messages.latest_in_thread(db, thread, _WHEN_NONE_IS_OPEN, by_people=True)[
            ::-1
        ]
    frame = PromptFrame(home, model.context)
    while sheet := frame.sheet(ThreadPart(thread, message_ids)):
        if sheet.part.messages[-1] == message_ids[-1]:
            return frame.pack([sheet])
        message_ids = message_ids[max(len(message_ids) // 4, 1) :]
    raise Refusal(f"T{thread} is muted, or has nothing that a model may read. Nothing was sent.")


def _propose(home: Home, call_id: int) -> tuple[list[int], list[str]]:
    db = home.db
    with db.writing():
        call = call_records.get(db, call_id)
        if call.error or call.erased:
            raise MemcalError(call.error or "The thread was purged meanwhile. Nothing was drafted.")
        (part,) = call.parts
        shown = apply.shown_in(db, call, draft=True)
        proposals, verdicts = [], []
        for finding in apply.said_of(
            answer_schema.parse(call_records.texts(db, call_id).answer), part
        )[0]:
            if isinstance(finding, answer_schema.Fact | answer_schema.SameEvent):
                continue
            result: Result | Refusal
            try:
                result = findings.apply(home, finding, shown)
                proposals += [result.change] if result.change else []
            except Refusal as refusal:
                result = refusal
            verdicts.append(apply.verdict(part, finding, result))
        call_records.mark_part_settled(db, call.id, verdicts)
    return proposals, [] if proposals else ["The model found no change to propose."]
