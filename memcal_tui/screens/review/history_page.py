"""One plan: every change with its evidence, and its threads."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views import loose_end_view, plan_history, plan_view
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.row_types import Event
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.pickers import pick_plan, pick_thread
from memcal_tui.screens.loose_ends.loose_end_sheets import fact_lines
from memcal_tui.screens.page import Page
from memcal_tui.screens.plan_page import edit_plan
from memcal_tui.screens.review.review_page import open_review
from memcal_tui.screens.sheet import BLANK, Cells, Column, Line, Prose, Row, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show import change_lines, plan_lines
from memcal_tui.screens.styled_text import Key, dim


class HistoryPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings("edit merge link unlink undo_this open")
    PANES = ("changes", "plan", "links")

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self._subject = subject
        self._event: Event | None = None
        self.hint = "Newest first. Each value stands with the words that it came from."

    def placed(self) -> ComposeResult:
        yield Container(self.panes["plan"], self.panes["links"], classes="side")
        yield self.panes["changes"]

    def on_mount(self) -> None:  # type: ignore[override]
        self.set_focus(self.panes["changes"])

    def load(self) -> dict[str, Sheet]:
        home, event_id, limit = self.home, self._subject.event or 0, self.limits["changes"]
        found = plan_history.read_history(home, event_id, limit)
        self._event = event = found.event
        rows = change_lines.change_rows(home, found.changes, naming=False)
        sheets = {"changes": Sheet("History", rows, more=len(found.changes) == limit)}
        if event is None and (end := loose_end_view.find(home, event_id)):
            known = fixed(*fact_lines(home, end))
            plan_sheet = Sheet(f"L{end.id} {end.plan.title}", [known])
            return sheets | {"plan": plan_sheet, "links": Sheet("Threads", [])}
        if event is None:
            gone = Sheet(
                f"E{event_id}", [], empty=("It was withdrawn. ", Key("back"), " goes back.")
            )
            return sheets | {"plan": gone, "links": Sheet("Threads", [])}
        one = plan_view.occurrence_of(home.clock, event, self._subject.occurrence)
        facts = tuple(plan_lines.plan_facts(home, event, one, found.flags))
        plan = Row(facts, copied=plan_view.as_text(home.clock, event, one))
        return sheets | {
            "plan": Sheet(f"E{event.id} {one.title}", [plan]),
            "links": self._links(found),
        }

    def _links(self, found: plan_history.PlanHistory) -> Sheet:
        rows = [
            Row(
                (Cells((thread.name, dim(f"{thread.source} · T{thread.id}"))),),
                thread.id,
                thread.id,
                thread.name,
            )
            for thread in found.threads
        ]
        empty = ("No thread can flag it. ", Key("link"), " links one.")
        return Sheet("Threads", rows, columns=(Column(1), Column(most=24)), empty=empty)

    def allows(self, action: str) -> bool:
        if action in ("unlink", "open"):
            return self.list.id == "links" and self.list.row is not None
        if action == "undo_this":
            return self.list.id == "changes" and self.list.row is not None
        return self._event is not None or action not in ("edit", "merge", "link")

    async def action_edit(self) -> None:
        await edit_plan(self, self._subject)

    def action_open(self) -> None:
        open_review(self.memcal, Subject(thread=self.list.item))

    def action_undo_this(self) -> None:
        self.memcal.undo_change(self.list.item.id)

    def action_unlink(self) -> None:
        assert self._event
        job = partial(owner_actions.unlink, self.home, self._event.id, self.list.item)
        self.run_worker(self.memcal.decide(job, f"Unlinked T{self.list.item}."))

    def action_link(self) -> None:
        async def link(event: Event) -> None:
            if thread := await pick_thread(self.memcal, "Link which thread?"):
                job = partial(owner_actions.link, self.home, event.id, thread)
                await self.memcal.decide(job, f"Linked T{thread}.")

        assert self._event
        self.run_worker(link(self._event))

    def action_merge(self) -> None:
        assert self._event
        self.run_worker(self._merge(self._event))

    async def _merge(self, event: Event) -> None:
        other = await pick_plan(self.memcal, "It is the same plan as", but=event.id)
        if other is None:
            return
        clock = self.home.clock
        both = [
            plan_view.as_text(clock, it, plan_view.occurrence_of(clock, it))
            for it in (event, other)
        ]
        rule = "Each field takes the value with the newer evidence. Both ids go on working."
        lines: list[Line] = [*map(Prose, both), BLANK, Prose(dim(rule))]
        question = Ask("Make these one plan?", lines, confirm="Merge", reject="Keep both")
        if await self.app.push_screen_wait(question) == "confirm":
            job = partial(owner_actions.merge, self.home, event.id, other.id)
            await self.memcal.decide(job, f"Merged E{other.id} and E{event.id}.")
