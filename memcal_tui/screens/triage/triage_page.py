"""What needs a decision, other plans, threads and sources, with a preview where it fits."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from memcal_tui.api.views import leads_view, note_tiers, review_case, review_queue
from memcal_tui.api.views.row_types import IN_WORDS, Cause, Coverage, Event, LooseEnd
from memcal_tui.screens.plan_page import PlanPage
from memcal_tui.screens.review import hole_check
from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import SHORTCUTS, bindings
from memcal_tui.screens.show.source_sheets import is_well, source_sheet, sources_sheet
from memcal_tui.screens.styled_text import Key, Words, info, warn
from memcal_tui.screens.triage.triage_sheets import FEW_PLANS, TO_DECIDE, plans_sheet, threads_sheet
from memcal_tui.screens.triage.welcome import story_sheet, welcome_sheet
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.text import counted

_OPENING_SECONDS = 15


class TriagePage(PlanPage):
    BINDINGS: ClassVar[list[BindingType]] = bindings(
        "unchanged add_source pick skip_chatter skip_quiet skip_bulk"
    )
    PANES = ("plans", "threads", "sources", "detail")
    FILTER = "Filter plans and threads by name"

    def __init__(self) -> None:
        super().__init__()
        self._opening_until = self.home.clock.now() + _OPENING_SECONDS
        self._proposed_notes = 0
        self._holes: dict[int, tuple[Event | LooseEnd, list[Cause]]] = {}
        self._picked: set[int] = set()
        self._newest = self._unreviewed = 0
        """The last message that the lists count, and how many. A skip covers no later one."""
        self._suggesting = False
        self._sources_well = self._is_unknown = self._publishes = False

    def on_mount(self) -> None:  # type: ignore[override]
        self.call_after_refresh(self._begin_suggesting)

    def _begin_suggesting(self) -> None:
        self._suggesting = True
        self.follow(self.reload)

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
        self._newest = review_queue.newest_message(self.home)
        self._unreviewed = review_queue.backlog_size(self.home)[0]
        self._is_unknown = bool(self._unreviewed) and review_queue.owner_is_unknown(self.home)
        self._publishes = self.home.config.has("publish")
        sheets = {
            "plans": plans_sheet(
                self.home,
                self.limits["plans"],
                self.matches,
                filtered=bool(self.filter),
                suggesting=self._suggesting,
            ),
            "threads": threads_sheet(self.home, self.limits["threads"], self.filter, self._picked),
            "sources": sources_sheet(self.home),
        }
        sources = [row.item for row in sheets["sources"].rows]
        is_busy = len(sheets["plans"].rows) > FEW_PLANS
        self._sources_well = is_busy and bool(sources) and all(map(is_well, sources))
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
        if action == "pick":
            return self.list.id == "threads" and self.subject is not None
        if action == "skip_chatter":
            return bool(self._picked or (self.subject and self._unreviewed))
        if action in ("skip_quiet", "skip_bulk"):
            return bool(self._unreviewed) and not self.filter
        return self.list.row is not None if action == "open" else super().allows(action)

    def _selected_holes(self) -> tuple[Event | LooseEnd, list[Cause]] | None:
        return self._holes.get(self.subject.event or 0) if self.subject else None

    def action_unchanged(self) -> None:
        if selected := self._selected_holes():
            self.run_worker(hole_check.review(self.memcal, *selected))

    def action_pick(self) -> None:
        if self.subject and self.subject.thread:
            self._picked = self._picked ^ {self.subject.thread}
            self.list.action_down()
            self.follow(self.reload)

    def action_skip_chatter(self) -> None:
        picked, self._picked = self._picked, set()
        if picked:
            self._skip(partial(leads_view.chatter, self.home, picked, self._newest))
        elif self.subject:
            self._skip(partial(review_case.chatter_of, self.home, self.subject, self._newest))

    def action_skip_quiet(self) -> None:
        self._skip(partial(leads_view.chatter, self.home, None, self._newest))

    def action_skip_bulk(self) -> None:
        self._skip(partial(leads_view.chatter, self.home, None, self._newest, bulk=True))

    def _skip(self, find: Callable[[], list[int]]) -> None:
        from memcal_tui.screens.review import review_actions

        async def skip() -> None:
            if (message_ids := await self.memcal.attempt(find)) is not None:
                await review_actions.skip(self.memcal, message_ids)
                self.follow(self.reload)

        self.run_worker(skip())

    def _next_step(self) -> Words:
        if self._picked:
            picked = counted(len(self._picked), "selected thread")
            return Key("skip_chatter"), f" skips {picked} unread."
        if self.list.id == "threads" and self.subject:
            return (
                Key("pick"),
                " selects threads, and ",
                Key("skip_chatter"),
                " skips them unread. Leads stay.",
            )
        if self._is_unknown:
            return "Who are you? ", Key("who"), " makes your own messages count as yours."
        if self.panes["plans"].sheet.title == TO_DECIDE:
            lead = "A lead is a message that may change a plan."
            return Key("open"), f" goes through the decisions. {lead}"
        if self._unreviewed and not self.filter:
            return (
                "Nothing to decide. ",
                Key("skip_quiet"),
                f" skips the other {counted(self._unreviewed, 'message')} unread.",
            )
        if self.subject and not self._publishes:
            rest = Key("palette"), " lists every command."
            return Key("publish"), " puts your plans on your phone. ", *rest
        return Key("next_pane"), " changes pane. ", Key("palette"), " lists every command."

    def shown(self) -> None:
        sources = self.panes["sources"]
        sources.set_class(self._sources_well and not sources.has_focus, "-all-well")
        in_threads = self.list.id == "threads"
        self.labels |= {"skip_bulk": "Skip bulk" * in_threads, "pick": "Select"}
        self.labels["unchanged"] = hole_check.LABEL
        self.labels["add_source"] = "" if self.panes["sources"].sheet.rows else "Add source"
        self.hint = self._next_step()
        if self._proposed_notes:
            waiting = counted(self._proposed_notes, "proposed note")
            self.hint = (Key("notes"), info(f" shows {waiting}. "), self.hint)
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
