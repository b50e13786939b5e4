"""The same review for one thread, on the owner's request. It only proposes, and clears nothing."""

import threading

from memcal_tui.dream import records, runs
from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.records import ThreadPart
from memcal_tui.dream.review import answer_schema, apply, findings, review_loop, sending, unread
from memcal_tui.dream.review.budget import PlannedCall, PromptFrame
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
        run = runs.begin(home, "draft", model)
        number = sending.save(db, run.id, model.reader, pack)
    try:
        sending.send(db, client, {number: pack}, draft=True)
        proposals, remarks = _propose(home, number)
    except BaseException as error:
        if isinstance(error, MemcalError):
            runs.end(home, run, "failed", str(error), [])
        else:
            runs.end(home, run, "interrupted", None, [])
        raise
    runs.end(home, run, "done", None, remarks)
    return proposals


def _pack(home: Home, model: Model, thread: int) -> PlannedCall:
    """The thread's newest open messages that fit or, if none is open, its last few."""
    db = home.db
    one = next((each for each in unread.waiting(home) if each.thread == thread), None)
    found = (
        unread.open_messages(db, one, model.reader, review_loop.last_message(home)) if one else []
    )
    messages = [number for number, _ in found][-MOST_MESSAGES:] or db.column(
        f"""SELECT id FROM messages m WHERE thread_id = ? AND {unread.SENDABLE}
        ORDER BY sent_at DESC, id DESC LIMIT {_WHEN_NONE_IS_OPEN}""",
        [thread],
    )[::-1]
    frame = PromptFrame(home, model.context)
    while sheet := frame.sheet(ThreadPart(thread, messages)):
        if sheet.part.messages[-1] == messages[-1]:
            return frame.pack([sheet])
        messages = messages[max(len(messages) // 4, 1) :]
    raise Refusal(f"T{thread} is muted, or has nothing that a model may read. Nothing was sent.")


def _propose(home: Home, number: int) -> tuple[list[int], list[str]]:
    db = home.db
    with db.writing():
        (call,) = records.calls(db, "id = ?", [number])
        if call.error or call.erased:
            raise MemcalError(call.error or "The thread was purged meanwhile. Nothing was drafted.")
        (part,) = call.parts
        shown = apply.shown_in(db, call, draft=True)
        proposals, verdicts = [], []
        for finding in apply.said_of(answer_schema.parse(records.texts(db, number).answer), part)[
            0
        ]:
            if isinstance(finding, answer_schema.Fact | answer_schema.SameEvent):
                continue
            result: Result | Refusal
            try:
                result = findings.apply(home, finding, shown)
                proposals += [result.change] if result.change else []
            except Refusal as refusal:
                result = refusal
            verdicts.append(apply.verdict(part, finding, result))
        apply.note(db, call, verdicts)
    return proposals, [] if proposals else ["The model found no change to propose."]
