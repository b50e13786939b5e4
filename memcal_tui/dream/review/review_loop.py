"""The review: plan a wave of calls, send it, apply it in order, and plan again from what is left.

Each wave is planned from the database alone, so a run that was killed goes on as it would have.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from memcal_tui import gate
from memcal_tui.dream import records
from memcal_tui.dream.dream_config import Model, chosen_model, dream_settings
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.records import Call, Run
from memcal_tui.dream.review import duplicate_pass, reread_queue, retry, sending, unread
from memcal_tui.dream.review.budget import CallPlanner, PlannedCall, PromptFrame, RunState
from memcal_tui.home import Home
from memcal_tui.memory.events.calendar.entry_news import TRUSTED

_SERVER_FAULTS, _ANY_FAULTS = 5, 12
"""So many failures in a row end the night's review."""


def finish_unsettled(home: Home, run: Run, client: ModelClient | None) -> None:
    """Complete the wave that a killed run left. No saved answer is paid for again."""
    db = home.db
    unsettled = """NOT settled
        AND (SELECT cause FROM dream_runs r WHERE r.id = run_id) != 'draft'"""
    resent: dict[int, PlannedCall] = {}
    with db.writing():
        for call in records.calls(db, f"{unsettled} AND state = 'sent'"):
            if client and call.run_id == run.id and (pack := _repacked(home, client.model, call)):
                resent[sending.save(db, run.id, client.model.reader, pack, call.id)] = pack
            elif call.is_closing:
                # Its events still wait, so the pass is planned again.
                db.run("DELETE FROM dream_shown WHERE call_id = ?", [call.id])
                db.run("DELETE FROM dream_calls WHERE id = ?", [call.id])
            else:
                db.run("UPDATE dream_calls SET settled = 1 WHERE id = ?", [call.id])
    if client and resent:
        _ = client.key
        sending.send(db, client, resent)
    for call in records.calls(db, unsettled):
        (duplicate_pass if call.is_closing else apply).settle(home, call)


def review(
    home: Home, run: Run, client: ModelClient, through: int, report: Callable[[float], None]
) -> str | None:
    """Returns why the model failed, if it did."""
    db, model = home.db, client.model
    at_first = _open(home)
    while not _given_up(made := records.calls(db, "run_id = ?", [run.id])):
        if client.stop.is_set():
            raise sending.Stopped
        if chosen_model(home.config) != model:
            # The owner has withdrawn this choice since the run began.
            break
        gate.run(home)
        report(max(1 - _open(home) / max(at_first, 1), 0))
        # The first goes alone: it fills the cache, and finds out whether the server works.
        with db.reading():
            packer = CallPlanner(home, _standing(home, run.id, model, through, made))
            packs = packer.wave(model.side_by_side if made else 1)
        if not (packs := packs or _closing_wave(home, model, made)):
            break
        _ = client.key
        with db.writing():
            if not all(sending.still_visible(db, pack) for pack in packs):
                continue
            saved = {sending.save(db, run.id, model.reader, pack): pack for pack in packs}
        sending.send(db, client, saved)
        finish_unsettled(home, run, None)
    return _unmended_error(made)


def _closing_wave(home: Home, model: Model, made: list[Call]) -> list[PlannedCall]:
    """No event is asked about twice in a run. What the budget leaves out waits for the next."""
    db = home.db
    calls = [call for call in made if call.is_closing]
    too_large = [call for call in calls if retry.can_be_narrowed(call)]
    asked = {event for call in calls if call not in too_large for event in call.events}
    most_events = min(
        [duplicate_pass.MOST_EVENTS, *(max(len(c.events) // 2, 2) for c in too_large)]
    )
    with db.reading():
        grouped = duplicate_pass.groups(home)
        unasked = ([event for event in group if event.id not in asked] for group in grouped)
        due = [group for group in unasked if len(group) > 1]
        budget, packs = _unspent(home, made), []
        planned = duplicate_pass.packs(home, due, _context(model, made), most_events)
        for pack in islice(planned, model.side_by_side):
            if (budget := budget - pack.cost) >= 0:
                packs.append(pack)
    with db.writing():
        duplicate_pass.keep_waiting(db, grouped)
    return packs


def before_preview(home: Home, model: Model) -> RunState:
    """Where a dream begun now would stand when its review began."""
    standing = _standing(home, _next_run(home), model, last_message(home), [])
    standing.unqueued = reread_queue.not_yet_queued(home)
    # A dream applies the calendar's proposals first, and that covers their entries.
    standing.spent_on.update(
        home.db.column(
            """SELECT value FROM changes c CROSS JOIN json_each(c.covers)
            WHERE c.state = 'open' AND c.writer = 'calendar' AND c.reason = ?""",
            [TRUSTED],
        )
    )
    return standing


def preview(home: Home, model: Model) -> Iterator[PlannedCall]:
    """The calls that a review would make if every answer were "nothing"."""
    standing = before_preview(home, model)
    while packs := CallPlanner(home, standing).wave(model.side_by_side if standing.sent else 1):
        for pack in packs:
            standing.budget -= pack.cost
            standing.sent += pack.parts
            standing.spent_on.update(each for part in pack.parts for each in part.messages)
            yield pack
    budget = standing.budget + duplicate_pass.reserve(home.db, _unspent(home, []))
    for pack in duplicate_pass.packs(home, duplicate_pass.groups(home), model.context):
        if (budget := budget - pack.cost) >= 0:
            yield pack


def last_message(home: Home) -> int:
    return int(home.db.value("SELECT coalesce(max(id), 0) FROM messages"))


def remaining(home: Home, reader: str) -> tuple[int, int]:
    """Open messages that the model has yet to read, and those that it read and left open."""
    through = last_message(home)
    with home.db.reading():
        read = [
            was_read
            for one in unread.waiting(home)
            for _, was_read in unread.open_messages(home.db, one, reader, through)
        ]
    return len(read) - sum(read), sum(read)


def _standing(home: Home, run: int, model: Model, through: int, made: list[Call]) -> RunState:
    reserved = duplicate_pass.reserve(home.db, dream_settings(home.config).budget_tokens)
    final = [call for call in made if not retry.can_be_narrowed(call)]
    return RunState(
        run=run,
        reader=model.reader,
        context=_context(model, made),
        through=through,
        budget=_unspent(home, made) - reserved,
        sent=[part for call in made for part in call.parts],
        spent_on={each for call in final for part in call.parts for each in part.messages},
    )


def _unspent(home: Home, made: list[Call]) -> int:
    spent = sum(call.input_tokens + call.output_tokens for call in made)
    return dream_settings(home.config).budget_tokens - spent


def _context(model: Model, made: list[Call]) -> int:
    return min([model.context, *(call.input_tokens for call in made if call.fault == "cut")])


def _repacked(home: Home, model: Model, call: Call) -> PlannedCall | None:
    """Written afresh, since the owner may have muted or dismissed some of it meanwhile."""
    frame = PromptFrame(home, model.context)
    parts = [
        records.ThreadPart(part.thread, unread.not_closed(home.db, part.messages), part.quiet)
        for part in call.parts
    ]
    sheets = [made for part in parts if (made := frame.sheet(part))]
    return frame.pack(sheets) if sheets else None


def _given_up(made: list[Call]) -> bool:
    def in_a_row(count: int, test: Callable[[Call], object]) -> bool:
        return len(made) >= count and all(map(test, made[-count:]))

    return (
        any(call.fault == "setup" for call in made)
        or in_a_row(_SERVER_FAULTS, lambda call: call.fault and not call.input_tokens)
        or in_a_row(_ANY_FAULTS, lambda call: call.fault)
    )


def _unmended_error(made: list[Call]) -> str | None:
    """A failure does not count once smaller calls have been answered for all that it held."""
    answered = {
        each for call in made if not call.fault for part in call.parts for each in part.messages
    }
    compared = {each for call in made if call.is_closing and not call.fault for each in call.events}
    for call in reversed(made):
        mended = all(answered.issuperset(part.messages) for part in call.parts)
        if call.is_closing:
            mended = compared.issuperset(call.events)
        if call.fault and not mended:
            return call.error
    return None


def _open(home: Home) -> int:
    return int(home.db.value("SELECT total(messages) FROM open_threads"))


def _next_run(home: Home) -> int:
    return int(home.db.value("SELECT coalesce(max(id), 0) + 1 FROM dream_runs"))
