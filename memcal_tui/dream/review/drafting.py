"""The same review for one thread, on the owner's request. It only proposes, and clears nothing."""

import threading

from memcal_tui.dream import records, runs
from memcal_tui.dream.llm.asking import Asker
from memcal_tui.dream.records import Part
from memcal_tui.dream.review import answers, calling, findings, pending, settling, waves
from memcal_tui.dream.review.packing import Frame, Pack
from memcal_tui.dream.review.troubles import MOST_MESSAGES
from memcal_tui.dream.settings import Model
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.memory.drafts import Result

_WHEN_NONE_IS_OPEN = 10


def draft(home: Home, model: Model, thread: int, stop: threading.Event) -> list[int]:
    """Returns the proposals that now wait for the owner."""
    db, asker = home.db, Asker(model, stop)
    _ = asker.key
    with db.writing():
        pack = _pack(home, model, thread)
        run = runs.begin(home, "draft", model)
        number = calling.save(db, run.id, model.reader, pack)
    try:
        calling.send(db, asker, {number: pack}, draft=True)
        proposals, remarks = _propose(home, number)
    except BaseException as error:
        if isinstance(error, MemcalError):
            runs.end(home, run, "failed", str(error), [])
        else:
            runs.end(home, run, "interrupted", None, [])
        raise
    runs.end(home, run, "done", None, remarks)
    return proposals


def _pack(home: Home, model: Model, thread: int) -> Pack:
    """The thread's newest open messages that fit or, if none is open, its last few."""
    db = home.db
    one = next((each for each in pending.waiting(home) if each.thread == thread), None)
    found = pending.open_messages(db, one, model.reader, waves.last_message(home)) if one else []
    messages = [number for number, _ in found][-MOST_MESSAGES:] or db.column(
        f"""SELECT id FROM messages m WHERE thread_id = ? AND {pending.SENDABLE}
        ORDER BY sent_at DESC, id DESC LIMIT {_WHEN_NONE_IS_OPEN}""",
        [thread],
    )[::-1]
    frame = Frame(home, model.context)
    while sheet := frame.sheet(Part(thread, messages)):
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
        shown = settling.shown_in(db, call, draft=True)
        proposals, verdicts = [], []
        for finding in settling.said_of(answers.parse(records.texts(db, number).answer), part)[0]:
            if isinstance(finding, answers.Fact | answers.SameEvent):
                continue
            result: Result | Refusal
            try:
                result = findings.apply(home, finding, shown)
                proposals += [result.change] if result.change else []
            except Refusal as refusal:
                result = refusal
            verdicts.append(settling.verdict(part, finding, result))
        settling.note(db, call, verdicts)
    return proposals, [] if proposals else ["The model found no change to propose."]
