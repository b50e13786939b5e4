"""The review: plan a wave of calls, send it, apply it in order, and plan again from what is left.

Each wave is planned from the database alone, so a run that was killed goes on as it would have.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from memcal_tui import gate
from memcal_tui.archive import messages
from memcal_tui.archive.privacy import disappearing
from memcal_tui.dream.dream_config import Model, chosen_model, dream_settings
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.records import Call, PlannedCall, ThreadPart, call_records, run_records
from memcal_tui.dream.review import apply, duplicate_pass, reread_queue, retry, sending, unread
from memcal_tui.dream.review.budget import CallPlanner, PromptFrame, RunState
from memcal_tui.flags import backlog
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events.calendar.entry_news import TRUSTED
from memcal_tui.store.dream_status import Run

_SERVER_FAULTS, _ANY_FAULTS = 5, 12
"""So many failures in a row end the night's review."""


def finish_unsettled(home: Home, run: Run, client: ModelClient | None) -> None:
    """Complete the wave that a killed run left. No saved answer is paid for again."""
    db = home.db
    resent: dict[int, PlannedCall] = {}
    with db.writing():
        disappearing.erase_due(db, home.clock.now())
        for call in call_records.unsettled(db):
            if call.state != "sent":
                continue
            if client and call.run_id == run.id and (pack := _repacked(home, client.model, call)):
                resent[call_records.save(db, run.id, client.model.reader, pack, call.id)] = pack
            elif call.is_closing:
                # Its events still wait, so the pass is planned again.
                call_records.discard(db, call.id)
            else:
                call_records.mark_settled(db, call.id, call.verdicts)
    if client and resent:
        _ = client.key
        sending.send(db, client, resent)
    _settle_answered(home)


def _settle_answered(home: Home) -> None:
    for call in call_records.unsettled(home.db):
        (duplicate_pass if call.is_closing else apply).settle(home, call)


def review(
    home: Home, run: Run, client: ModelClient, through: int, report: Callable[[float], None]
) -> str | None:
    """Returns why the model failed, if it did."""
    db, model = home.db, client.model
    at_first = backlog.size(db)
    while not _given_up(made := call_records.of_run(db, run.id)):
        if client.stop.is_set():
            raise sending.Stopped
        if chosen_model(home.config) != model:
            # The owner has withdrawn this choice since the run began.
            break
        with db.writing():
            disappearing.erase_due(db, home.clock.now())
        gate.run(home)
        report(max(1 - backlog.size(db) / max(at_first, 1), 0))
        # The first goes alone: it fills the cache, and finds out whether the server works.
        with db.reading():
            packer = CallPlanner(home, _run_state(home, run.id, model, through, made))
            packs = packer.wave(model.side_by_side if made else 1)
        if not (packs := packs or _closing_wave(home, model, made)):
            break
        _ = client.key
        with db.writing():
            # The key's command may have waited for the owner.
            disappearing.erase_due(db, home.clock.now())
            if not all(sending.still_visible(db, pack) for pack in packs):
                continue
            saved = {call_records.save(db, run.id, model.reader, pack): pack for pack in packs}
        sending.send(db, client, saved)
        _settle_answered(home)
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
    state = _run_state(home, run_records.next_id(home.db), model, messages.newest_id(home.db), [])
    state.unqueued = reread_queue.not_yet_queued(home)
    # A dream applies the calendar's proposals first, and that covers their entries.
    trusted = "c.state = 'open' AND c.writer = 'calendar' AND c.reason = ?"
    for proposal in change_history.select(home.db, trusted, [TRUSTED]):
        state.spent_on.update(proposal.covers)
    return state


def preview(home: Home, model: Model) -> Iterator[PlannedCall]:
    """The calls that a review would make if every answer were "nothing"."""
    state = before_preview(home, model)
    while packs := CallPlanner(home, state).wave(model.side_by_side if state.sent else 1):
        for pack in packs:
            state.budget -= pack.cost
            state.sent += pack.parts
            state.spent_on.update(message for part in pack.parts for message in part.messages)
            yield pack
    budget = state.budget + duplicate_pass.reserve(home.db, _unspent(home, []))
    for pack in duplicate_pass.packs(home, duplicate_pass.groups(home), model.context):
        if (budget := budget - pack.cost) >= 0:
            yield pack


def remaining(home: Home, reader: str) -> tuple[int, int]:
    """Open messages that the model has yet to read, and those that it read and left open."""
    through = messages.newest_id(home.db)
    with home.db.reading():
        read = [
            was_read
            for one in unread.waiting(home)
            for _, was_read in unread.open_messages(home.db, one, reader, through)
        ]
    return len(read) - sum(read), sum(read)


def _run_state(home: Home, run_id: int, model: Model, through: int, made: list[Call]) -> RunState:
    reserved = duplicate_pass.reserve(home.db, dream_settings(home.config).budget_tokens)
    final = [call for call in made if not retry.can_be_narrowed(call)]
    return RunState(
        run_id=run_id,
        reader=model.reader,
        context=_context(model, made),
        through=through,
        budget=_unspent(home, made) - reserved,
        sent=[part for call in made for part in call.parts],
        spent_on={message for call in final for part in call.parts for message in part.messages},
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
        ThreadPart(part.thread, unread.not_closed(home.db, part.messages), part.quiet)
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
        message
        for call in made
        if not call.fault
        for part in call.parts
        for message in part.messages
    }
    compared = {
        event for call in made if call.is_closing and not call.fault for event in call.events
    }
    for call in reversed(made):
        mended = all(answered.issuperset(part.messages) for part in call.parts)
        if call.is_closing:
            mended = compared.issuperset(call.events)
        if call.fault and not mended:
            return call.error
    return None
