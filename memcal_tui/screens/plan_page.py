"""A screen that lists plans or threads, and opens them."""

from functools import partial
from typing import Any, ClassVar

from textual.binding import BindingType

from memcal_tui.api.views import loose_end_view, plan_history
from memcal_tui.api.views.review_case import read_case
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.screens.page import Page
from memcal_tui.screens.reminding import remind
from memcal_tui.screens.review.review_sheets import preview
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import bindings

_PREVIEWED = 8


class PlanPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings("open edit new history remind")

    @property
    def subject(self) -> Subject | None:
        item = self.list.item
        return item if isinstance(item, Subject) else None

    def detail(self, item: Any) -> Sheet:
        if item is None:
            return Sheet("Preview", [], empty="What you select is shown here.")
        return preview(self.home, read_case(self.home, item, _PREVIEWED))

    def allows(self, action: str) -> bool:
        if action in ("edit", "history", "remind"):
            return bool(self.subject and self.subject.event)
        return action != "open" or self.subject is not None

    def action_open(self) -> None:
        from memcal_tui.screens.review.review_page import open_review

        if self.subject:
            open_review(self.memcal, self.subject)

    def action_history(self) -> None:
        if self.subject:
            self.memcal.open_history(self.subject)

    async def action_remind(self) -> None:
        if self.subject and self.subject.event:
            await remind(self.memcal, self.subject.event)

    def action_new(self) -> None:
        from memcal_tui.screens.dialogs.plan_form import PlanForm

        self.app.push_screen(PlanForm(self.home.clock))

    async def action_edit(self) -> None:
        if self.subject:
            await edit_plan(self, self.subject)


async def edit_plan(page: Page, subject: Subject) -> None:
    """With no message behind it: the form itself is the evidence."""
    from memcal_tui.screens.dialogs.plan_form import PlanForm
    from memcal_tui.screens.loose_ends.loose_end_form import LooseEndForm

    home, item_id = page.home, subject.event or 0
    if event := await page.memcal.attempt(partial(plan_history.find_event, home, item_id)):
        page.app.push_screen(PlanForm(home.clock, event, subject.occurrence))
    elif end := await page.memcal.attempt(partial(loose_end_view.find, home, item_id)):
        page.app.push_screen(LooseEndForm(home.clock, end))
