"""Choosing from a list, which typing can narrow."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from memcal_tui.api.views import archive_search, plan_view, review_queue, time_labels
from memcal_tui.api.views.row_types import Event
from memcal_tui.plans.model import own_zone
from memcal_tui.screens.dialogs.dialog import Dialog
from memcal_tui.screens.sheet import BLANK, Cells, Column, Line, Prose, Row, Sheet, fixed
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.show import plan_lines
from memcal_tui.screens.styled_text import Words, bold, dim
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.text import folded

Item = TypeVar("Item")
_LISTED = 100


class Menu(Dialog[Any]):
    """Answers with the chosen row's item."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("open")

    def __init__(self, heading: Words, sheet: Sheet) -> None:
        super().__init__(heading)
        self.labels = {"open": "Choose"}
        self.list, self._sheet = Pane("choices", "bare"), sheet

    def body(self) -> ComposeResult:
        yield self.list

    def on_mount(self) -> None:
        self.list.show(self._sheet)

    def action_open(self) -> None:
        if self.list.row:
            self.answer(self.list.item)

    def on_pane_chosen(self) -> None:
        self.action_open()


class Finder(Menu):
    """`find` runs in a worker thread, with what has been typed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(True)"),
        Binding("up", "step(False)"),
        Binding("enter", "open", id="open", priority=True),
    ]

    def __init__(self, heading: Words, find: Callable[[str], Sheet]) -> None:
        super().__init__(heading, Sheet("", []))
        self._find = find

    def body(self) -> ComposeResult:
        box = Input(placeholder="Type to narrow the list", compact=True, max_length=200)
        box.cursor_blink = False
        yield box
        yield self.list

    async def on_mount(self) -> None:  # type: ignore[override]
        self.call_next(self._narrow, "")

    async def on_input_changed(self, event: Input.Changed) -> None:
        await self._narrow(event.value.strip())

    async def _narrow(self, typed: str) -> None:
        if sheet := await self.memcal.attempt(partial(self._find, typed)):
            self.list.show(sheet, afresh=True)

    def action_step(self, down: bool) -> None:
        (self.list.action_down if down else self.list.action_up)()


def options(choices: Sequence[tuple[object, Words, Words]], intro: Words = "") -> Sheet:
    """Each choice is an item, its name and a remark."""
    rows = [fixed(Prose(intro), BLANK)] if intro else []
    for place, (item, name, remark) in enumerate(choices):
        lines: list[Line] = [Prose(bold(name)), *([Prose(dim(remark))] if remark else [])]
        rows.append(Row(tuple(lines), place, item))
    return Sheet("", rows)


async def choose(
    app: Shell, heading: str, choices: Sequence[tuple[Item, Words, Words]], intro: Words = ""
) -> Item | None:
    chosen: Item | None = await app.push_screen_wait(Menu(heading, options(choices, intro)))
    return chosen


async def pick_plan(
    app: Shell, heading: str, first: Sequence[Event] = (), but: int | None = None
) -> Event | None:
    home = app.home

    def find(typed: str) -> Sheet:
        listed = sorted(
            (listing for _, listing in review_queue.plans(home)[0]), key=lambda it: it.order
        )
        known = {event.id: event for event in (*first, *(listing.item for listing in listed))}
        rows = []
        for event in known.values():
            if event.id != but and folded(typed) in folded(f"E{event.id} {event.plan.title}"):
                one = plan_view.occurrence_of(home.clock, event)
                zone = own_zone(event.plan)
                when = (
                    show(home.clock, one.start, zone)
                    for show in (time_labels.day, time_labels.hour)
                )
                cells = (dim(f"E{event.id}"), *when, plan_lines.titled(one))
                rows.append(Row((Cells(cells),), event.id, event))
        columns = Column(right=True), Column(), Column(right=True), Column(1)
        return Sheet("", rows[:_LISTED], columns=columns, empty="No plan matches.")

    chosen: Event | None = await app.push_screen_wait(Finder(heading, find))
    return chosen


async def pick_thread(app: Shell, heading: str) -> int | None:
    def find(typed: str) -> Sheet:
        rows = [
            Row(
                (Cells((dim(f"T{thread.id}"), thread.name, dim(thread.source))),),
                thread.id,
                thread.id,
            )
            for thread in archive_search.find_threads(app.home, typed, _LISTED)
        ]
        columns = Column(right=True), Column(1), Column(most=20)
        return Sheet("", rows, columns=columns, empty="No thread matches.")

    chosen: int | None = await app.push_screen_wait(Finder(heading, find))
    return chosen
