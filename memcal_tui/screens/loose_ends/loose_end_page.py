"""Loose ends by kind, soonest due first, and those lately closed."""

from functools import partial
from typing import Any, ClassVar

from textual.binding import BindingType

from memcal_tui.api.owner import loose_end_actions
from memcal_tui.api.views.loose_end_view import LooseEnd, LooseEndRow, LooseEndStatus
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.screens.loose_ends import loose_end_sheets
from memcal_tui.screens.loose_ends.loose_end_form import LooseEndForm, SettleForm
from memcal_tui.screens.page import Page
from memcal_tui.screens.reminding import remind
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.text import one_line


class LooseEndPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings(
        "open done add_todo edit drop make_event remind"
    )
    PANES = ("loose_ends", "detail")
    FILTER = "Filter the loose ends"

    def load(self) -> dict[str, Sheet]:
        limit, filtered = self.limits["loose_ends"], bool(self.filter)
        sheet = loose_end_sheets.list_sheet(self.home, self.matches, limit, filtered=filtered)
        return {"loose_ends": sheet}

    def detail(self, item: Any) -> Sheet:
        return loose_end_sheets.detail_sheet(self.home, item)

    @property
    def _end(self) -> LooseEnd:
        row: LooseEndRow = self.list.item
        return row.end

    def allows(self, action: str) -> bool:
        row: LooseEndRow | None = self.list.item
        is_open = row is not None and row.end.plan.status == "open"
        return bool(
            {
                "open": row and row.flag.kind != "calm",
                "edit": row,
                "done": row,
                "drop": is_open,
                "remind": is_open,
                "make_event": row and is_open and row.end.plan.kind == "unsettled",
            }.get(action, True)
        )

    def shown(self) -> None:
        self.hint = "A to-do stays until it is done or dropped, however late."
        self.labels |= {"open": "Review", "edit": "Change"}
        if self.list.row:
            matter = self._end.plan
            self.labels["done"] = "Done" if matter.status == "open" else "Reopen"
            if (matter.kind, matter.status) == ("unsettled", "open"):
                self.hint = "An unsettled plan is dropped after 14 untouched days."

    def action_open(self) -> None:
        from memcal_tui.screens.review.review_page import open_review

        open_review(self.memcal, Subject(event=self._end.id))

    def action_add_todo(self) -> None:
        self.app.push_screen(LooseEndForm(self.home.clock))

    def action_edit(self) -> None:
        self.app.push_screen(LooseEndForm(self.home.clock, self._end))

    def action_make_event(self) -> None:
        self.app.push_screen(SettleForm(self.home.clock, self._end))

    async def action_remind(self) -> None:
        await remind(self.memcal, self._end.id)

    def action_done(self) -> None:
        if self._end.plan.status == "open":
            self._set("done", "Done")
        else:
            self._set("open", "Reopened")

    def action_drop(self) -> None:
        self._set("dropped", "Dropped")

    def _set(self, status: LooseEndStatus, done: str) -> None:
        end = self._end
        job = partial(loose_end_actions.set_status, self.home, end.id, status)
        self.run_worker(self.memcal.decide(job, f"{done}: {one_line(end.plan.title, 50)}."))
