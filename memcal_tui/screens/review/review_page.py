"""One subject at a time. A decision covers what was shown, then the next subject opens."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, ClassVar

from msgspec.structs import replace
from textual.binding import BindingType

from memcal_tui.api.views import review_queue
from memcal_tui.api.views.review_case import Case, read_case
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.row_types import Archived
from memcal_tui.api.views.suggestions.suggestion import Suggestion
from memcal_tui.screens.page import Page
from memcal_tui.screens.reminding import remind
from memcal_tui.screens.review import hole_check, review_actions, review_sheets
from memcal_tui.screens.review.review_actions import InView
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.shortcuts import bindings

_KEPT = "review"
_ROOMY = 132
_BESIDES_THE_TALK = 14
"""Lines that the bars, the borders and a suggestion take."""
Choice = Callable[[InView], Awaitable[object]]


class ReviewPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings(
        "confirm reject edit unchanged all_unchanged accept dismiss_link "
        "reading place other_plan skip_chatter unfold "
        "new to_do pick skip draft mute history remind open"
    )
    PANES = ("messages", "plan")

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self.subject = subject
        self.case: Case | None = None
        self.picked: list[int] = []
        self._suggested_from: list[int] = []
        self._horizon: int | None = None
        """The newest message when this subject was opened. None until it has been."""
        self._visited: set[int] = set()
        self._skipped: set[Subject] = set()
        self._decided: dict[int, Subject] = {}
        """Where each undoable decision was made, by its place in the app's list."""
        self._deciding = self._moved_on = self._unfolded = False
        self._steps = 0, 0
        """How often the owner has asked for another reading, and for another place."""

    @property
    def suggestion(self) -> Suggestion | None:
        offered = self.case.suggestion if self.case else None
        return offered.stepped(*self._steps) if offered else None

    @property
    def message(self) -> Archived | None:
        message: Archived | None = self.panes["messages"].item
        return message

    def _was_seen(self, message_id: int) -> bool:
        """One that arrived while the owner was reading counts once the cursor has been on it."""
        in_time = message_id <= (self._horizon or 0) or message_id in self._visited
        return in_time and message_id in self.panes["messages"].seen

    @property
    def covered(self) -> list[int]:
        """The open messages that have been seen."""
        return list(filter(self._was_seen, self.case.open)) if self.case else []

    def _in_view(self, case: Case) -> InView:
        seen = {message.id for message in case.messages if self._was_seen(message.id)}
        return InView(
            self.memcal, case, self.message, self.picked, self.covered, seen, self.suggestion
        )

    def _plan_sheet(self, case: Case) -> Sheet:
        suggestion = case.suggestion.stepped(*self._steps) if case.suggestion else None
        return review_sheets.plan_sheet(
            self.home, case, suggestion, evidence=self.app.size.width >= _ROOMY
        )

    def _read(self, subject: Subject, horizon: int | None) -> tuple[Case, Sheet, Sheet]:
        room = self.app.size.height - _BESIDES_THE_TALK
        case = read_case(self.home, subject, picked=self.picked, unfolded=self._unfolded, room=room)
        if horizon is not None and self.case and self.picked == self._suggested_from:
            # `y` must write what the owner read, not what a message changed a moment before.
            case = replace(case, suggestion=self.case.suggestion)
        plan = self._plan_sheet(case)
        said = review_sheets.message_sheet(self.home, case, horizon or case.newest, self.picked)
        return case, plan, said

    async def reload(self) -> None:
        async with self._turns["sheets"]:
            subject, horizon, picked = self.subject, self._horizon, self.picked
            found = await self.memcal.attempt(partial(self._read, subject, horizon))
            if not found or (subject, horizon) != (self.subject, self._horizon):
                return
            self.case, plan, said = found
            self._suggested_from = picked
            if horizon is None:
                self._horizon = self.case.newest
            self.panes["plan"].show(plan, afresh=horizon is None)
            self.panes["messages"].show(said, afresh=horizon is None, at=_start(self.case))
        self.redraw()

    async def open(self, subject: Subject) -> None:
        self.subject, self._horizon, self.picked = subject, None, []
        self._steps, self._unfolded = (0, 0), False
        await self.reload()

    async def begin_again(self, subject: Subject, unpainted: ExitStack) -> None:
        with unpainted:
            self.case, self._skipped, self._moved_on = None, set(), False
            self.set_focus(self.panes["messages"])
            await self.open(subject)

    def allows(self, action: str) -> bool:
        case, message = self.case, self.message
        if case is None:
            return False
        possible = message is not None and message.thread in case.reasons
        suggestion = self.suggestion
        chosen = suggestion and suggestion.chosen
        return bool(
            {
                "confirm": case.pending or chosen or (case.loose_end and case.open),
                "reject": case.pending or chosen,
                "reading": suggestion and suggestion.stepped(1, 0) != suggestion,
                "place": suggestion and suggestion.places,
                "other_plan": message and not case.pending,
                "skip_chatter": case.chatter,
                "unfold": case.folds,
                "edit": case.item or message,
                "unchanged": case.open or case.holes or case.checked,
                "all_unchanged": case.others,
                "accept": possible or (case.subject.thread and message),
                "dismiss_link": possible,
                "history": case.event,
                "remind": case.item,
                **dict.fromkeys(("new", "to_do", "pick", "draft", "mute", "open"), message),
            }.get(action, True)
        )

    def shown(self) -> None:
        case = self.case
        self.labels |= {
            "open": "",
            "unchanged": "No plan here" if self.subject.thread else "No change",
        }
        if self.subject.thread and case and case.concerned:
            self.labels["unchanged"] = "No change"
        pending, leads = bool(case and case.pending), bool(case and case.leads)
        self.labels |= {
            "confirm": "Confirm" if pending else "Take it" if self.subject.event else "Add it",
            "reject": "Reject" if pending else "",
            "edit": "Edit" if self.suggestion else "Correct",
            "other_plan": "Other plan" if leads and self.subject.event else "",
            "unfold": "Fold" if self._unfolded else "",
            **dict.fromkeys(("reading", "place"), ""),
        }
        if leads and self.subject.thread:
            self.labels["unchanged"] = "No plan here"
        if case and case.loose_end and not pending:
            self.labels["confirm"] = "Done"
        if pending:
            self.labels["unchanged"] = ""
        if case and case.holes and not case.open:
            self.labels["unchanged"] = hole_check.LABEL
        self.hint = review_sheets.hint(case, self.covered, self.suggestion) if case else ""
        if self.message:
            self.panes["messages"].entitle(f"Messages: {self.message.thread_name}")

    def on_pane_viewed(self) -> None:
        self.redraw()

    def on_pane_moved(self) -> None:
        if self.message:
            self._visited.add(self.message.id)

    def choose(self, choice: Choice) -> None:
        """One decision at a time: a key pressed meanwhile would fall on what nobody has seen."""

        async def see_through() -> None:
            subject, place = self.subject, len(self.memcal.undoable)
            try:
                if (case := self.case) and await choice(self._in_view(case)):
                    self._decided[place] = subject
                    await self._move_on(case)
            finally:
                self._deciding = False

        if not self._deciding:
            self._deciding = True
            self.run_worker(see_through())

    async def _move_on(self, decided: Case) -> None:
        """Chatter does not hold the owner once the leads are settled, but an arrival does."""
        subject = self.subject.instead_of or self.subject
        case = await self.memcal.attempt(partial(read_case, self.home, subject))
        if case is None or subject.message:
            await self.open(subject)
        elif case.settled or ((decided.leads or subject.notice) and not self._still_waits(case)):
            await self._open_next(decided)
        else:
            await self.open(subject)

    def _still_waits(self, case: Case) -> bool:
        arrivals = (message_id > (self._horizon or 0) for message_id in (*case.open, *case.chatter))
        return case.is_decision or any(arrivals)

    async def _open_next(self, left: Case) -> None:
        decided = bool(self.subject.notice) or (left.is_decision and not self.subject.thread)
        job = partial(
            review_queue.following, self.home, self.subject, self._skipped, decided=decided
        )
        self._moved_on = True
        if following := await self.memcal.attempt(job):
            await self.open(following)
        elif self.app.screen is self:
            self._leave()

    def _leave(self) -> None:
        """The list's cursor would follow the first subject down among the settled ones."""
        self.app.pop_screen()
        if self._moved_on:
            self.memcal.page.start_afresh()

    async def action_back(self) -> None:
        self.memcal.said = ""
        self._leave()

    async def undone(self) -> None:
        await self.open(self._decided.pop(len(self.memcal.undoable), self.subject))

    def action_skip(self) -> None:
        self._skipped.add(self.subject.listed)
        self.memcal.said = ""
        self.choose(lambda view: self._open_next(view.case))

    def action_pick(self) -> None:
        if self.message:
            self.picked = sorted({*self.picked} ^ {self.message.id})
            self._steps = 0, 0
            self.follow(self.reload)

    def action_confirm(self) -> None:
        if self.case and self.case.pending:
            self.choose(review_actions.confirm)
        elif self.case and self.case.loose_end:
            self.choose(review_actions.close_loose_end)
        else:
            self.choose(review_actions.take_suggestion)

    def action_to_do(self) -> None:
        self.choose(review_actions.make_loose_end)

    def action_reject(self) -> None:
        pending = self.case and self.case.pending
        self.choose(review_actions.reject if pending else review_actions.nothing_changed)

    async def action_reading(self) -> None:
        await self._step(1, 0)

    async def action_place(self) -> None:
        await self._step(0, 1)

    async def _step(self, readings: int, places: int) -> None:
        if self.case and not self._deciding:
            self._steps = self._steps[0] + readings, self._steps[1] + places
            if sheet := await self.memcal.attempt(partial(self._plan_sheet, self.case)):
                self.panes["plan"].show(sheet)
            if self.suggestion and (chosen := self.suggestion.chosen):
                self.panes["messages"].go_to(max(chosen.evidence))
            self.memcal.say("")

    def action_other_plan(self) -> None:
        async def bring(view: InView) -> None:
            if subject := await review_actions.other_plan(view):
                await self.open(subject)

        self.choose(bring)

    def action_skip_chatter(self) -> None:
        self.choose(review_actions.skip_chatter)

    def action_unfold(self) -> None:
        self._unfolded = not self._unfolded
        self.follow(self.reload)

    def action_edit(self) -> None:
        if self.case and self.case.loose_end:
            self.choose(review_actions.edit_loose_end)
        elif self.suggestion and not self.subject.event:
            self.choose(review_actions.make_plan)
        else:
            self.choose(review_actions.correct)

    def action_unchanged(self) -> None:
        case = self.case
        if case and (event := case.item) and case.holes and not case.open:
            self.choose(lambda view: hole_check.review(view.app, event, case.holes))
        else:
            self.choose(review_actions.nothing_changed)

    def action_all_unchanged(self) -> None:
        self.choose(review_actions.nothing_changed_anywhere)

    def action_accept(self) -> None:
        self.choose(review_actions.link)

    def action_dismiss_link(self) -> None:
        self.choose(review_actions.dismiss)

    def action_new(self) -> None:
        self.choose(review_actions.make_plan)

    def action_mute(self) -> None:
        self.choose(review_actions.mute)

    def action_draft(self) -> None:
        from memcal_tui.screens.dream.draft_job import draft

        if self.message:
            self.app.run_worker(draft(self.memcal, self.message.thread))

    def action_open(self) -> None:
        from memcal_tui.screens.dialogs.message_dialog import read_message

        if self.message:
            self.run_worker(read_message(self.memcal, self.message.id))

    async def action_remind(self) -> None:
        if self.subject.event:
            await remind(self.memcal, self.subject.event)

    def action_history(self) -> None:
        self.memcal.open_history(self.subject)


def open_review(app: Shell, subject: Subject) -> None:
    """One screen is kept and used again: building it takes longer than reading the case."""
    app.said = ""
    if not app.is_screen_installed(_KEPT):
        app.install_screen(ReviewPage(subject), _KEPT)
        app.push_screen(_KEPT)
    elif (screen := app.get_screen(_KEPT, ReviewPage)) in app.screen_stack:
        app.push_screen(ReviewPage(subject))
    else:
        unpainted = ExitStack()
        unpainted.enter_context(app.batch_update())
        screen.call_next(screen.begin_again, subject, unpainted)
        app.push_screen(screen)


def _start(case: Case) -> Any:
    """What a suggestion rests on, the first lead beside the best, the first open, or the last."""
    if case.suggestion and (chosen := case.suggestion.chosen):
        return max(chosen.evidence)
    if case.suggestion and case.suggestion.is_moved:
        return max(case.suggestion.places[0].evidence)
    ids = [message.id for message in case.messages]
    best = next(
        (thread for thread in case.threads if any(m.id in case.leads[:1] for m in thread)), []
    )
    leads = [message.id for message in best if message.id in case.leads]
    wanted = leads or case.open or {q.message for entry in case.pending[:1] for q in entry.evidence}
    first = next((message_id for message_id in ids if message_id in wanted), None)
    return case.subject.message or first or (ids[-1] if ids else None)
