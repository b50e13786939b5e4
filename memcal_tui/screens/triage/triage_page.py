"""Plans with the flagged first, unreviewed threads and sources, with a preview where it fits."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from memcal_tui.api.views import note_tiers, review_queue
from memcal_tui.api.views.row_types import IN_WORDS, Cause, Coverage, Event
from memcal_tui.screens.plan_page import PlanPage
from memcal_tui.screens.review import hole_check
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import SHORTCUTS, bindings
from memcal_tui.screens.show.source_sheets import source_sheet, sources_sheet
from memcal_tui.screens.styled_text import Key, info, warn
from memcal_tui.screens.triage.triage_sheets import plans_sheet, threads_sheet
from memcal_tui.screens.triage.welcome import story_sheet, welcome_sheet
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.text import counted

_OPENING_SECONDS = 15


class TriagePage(PlanPage):
    BINDINGS: ClassVar[list[BindingType]] = bindings("unchanged add_source")
    PANES = ("plans", "threads", "sources", "detail")
    FILTER = "Filter plans and threads by name"

    def __init__(self) -> None:
        super().__init__()
        self._opening_until = self.home.clock.now() + _OPENING_SECONDS
        self._proposed_notes = 0
        self._holes: dict[int, tuple[Event, list[Cause]]] = {}

    def keeps_to_top(self, pane: Pane) -> bool:
        """What came while the app was closed is collected just after it opens, and comes first."""
        return pane.id == "plans" and pane.untouched and self.home.clock.now() < self._opening_until

    def on_screen_suspend(self) -> None:
        self._opening_until = 0

    def placed(self) -> ComposeResult:
        *lists, detail = self.panes.values()
        yield Container(*lists, classes="stack")
        yield detail

    def load(self) -> dict[str, Sheet]:
        self._proposed_notes = note_tiers.count_proposed(self.home)
        self._holes = review_queue.holes_by_event(self.home)
        sheets = {
            "plans": plans_sheet(self.home, self.limits["plans"], self.matches),
            "threads": threads_sheet(self.home, self.limits["threads"], self.filter),
            "sources": sources_sheet(self.home),
        }
        if not (self.filter or sheets["plans"].rows):
            sheets["plans"] = welcome_sheet(self.home)
        return sheets

    def detail(self, item: Any) -> Sheet:
        if isinstance(item, Coverage):
            return source_sheet(self.home, item)
        return story_sheet() if isinstance(item, str) else super().detail(item)

    def allows(self, action: str) -> bool:
        if action == "unchanged":
            return self._selected_holes() is not None
        return self.list.row is not None if action == "open" else super().allows(action)

    def _selected_holes(self) -> tuple[Event, list[Cause]] | None:
        return self._holes.get(self.subject.event or 0) if self.subject else None

    def action_unchanged(self) -> None:
        if selected := self._selected_holes():
            self.run_worker(hole_check.review(self.memcal, *selected))

    def shown(self) -> None:
        self.labels["unchanged"] = hole_check.LABEL
        self.labels["add_source"] = "" if self.panes["sources"].sheet.rows else "Add source"
        self.hint = (Key("next_pane"), " changes pane. ", Key("palette"), " lists every command.")
        if self._proposed_notes:
            waiting = counted(self._proposed_notes, "proposed note")
            self.hint = (self.hint, " ", Key("notes"), info(f" shows {waiting}."))
        if selected := self._selected_holes():
            self.hint = warn(f"Unread: {'; '.join(IN_WORDS[cause] for cause in selected[1])}.")

    def action_open(self) -> None:
        if self.subject:
            super().action_open()
        elif self.list.item == "demo":
            self.app.exit("demo")
        else:
            shortcut = self.list.item if isinstance(self.list.item, str) else "sources"
            self.app.call_later(self.app.run_action, SHORTCUTS[shortcut].action)
