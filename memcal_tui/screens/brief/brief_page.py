"""The brief exactly as an assistant gets it, and recent turns with their briefs and grades."""

from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from memcal_tui.api.views import turn_view
from memcal_tui.api.views.row_types import Turn
from memcal_tui.assistants.connect import HostStatus
from memcal_tui.screens.brief import brief_sheets, connect_dialogs
from memcal_tui.screens.page import Page
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import Key


class BriefPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings("connect disconnect")
    PANES = ("turns", "assistants", "detail")
    FILTER = "Type a question, to see the brief that it would get"

    def placed(self) -> ComposeResult:
        yield Container(self.panes["turns"], self.panes["assistants"], classes="side")
        yield self.panes["detail"]

    def on_screen_resume(self) -> None:
        self.follow(self._grade)

    async def _grade(self) -> None:
        await self.memcal.attempt(partial(turn_view.update_grades, self.home))
        await self.reload()

    def load(self) -> dict[str, Sheet]:
        turns = brief_sheets.turns_sheet(self.home, self.limits["turns"])
        return {"turns": turns, "assistants": brief_sheets.assistants_sheet(self.home)}

    def detail(self, item: Any) -> Sheet:
        if isinstance(item, Turn):
            return brief_sheets.turn_sheet(self.home, item)
        return brief_sheets.brief_sheet(self.home, self.filter)

    def allows(self, action: str) -> bool:
        return action != "disconnect" or isinstance(self.list.item, HostStatus)

    def shown(self) -> None:
        self.labels["filter"] = "Try a question"
        self.hint = ("Showing a brief clears nothing. ", Key("copy"), " copies it.")

    def action_copy(self) -> None:
        self.copy_from(self.panes["detail"])

    def action_disconnect(self) -> None:
        self.run_worker(connect_dialogs.disconnect(self.memcal, self.list.item.target))
