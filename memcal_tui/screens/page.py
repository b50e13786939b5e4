"""What every full screen does: load in a thread, show by key, follow the database."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.screen import Screen

from memcal_tui.screens.sheet import Sheet
from memcal_tui.screens.shortcuts import SHORTCUTS, TABS, bindings
from memcal_tui.screens.styled_text import Words, good
from memcal_tui.screens.widgets.bars import Bar, KeyBar, StatusLine, TopBar
from memcal_tui.screens.widgets.owned import Owned
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.text import folded, one_line, printable

if TYPE_CHECKING:
    from textual.widgets import Input

PAGE_ROWS = 60


class Page(Owned, Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = bindings(
        "help palette quit undo check_all who publish alerts filter copy back "
        "next_pane previous_pane " + " ".join(TABS)
    )
    AUTO_FOCUS = "Pane"
    PANES: ClassVar[tuple[str, ...]] = ()
    """Their ids. One named `detail` follows the cursor of the others."""
    FILTER: ClassVar[str] = ""
    """The prompt of its filter. With none, the key searches the archive."""

    def __init__(self) -> None:
        super().__init__()
        self.panes = {name: Pane(name) for name in self.PANES}
        self.limits: dict[str, int] = defaultdict(lambda: PAGE_ROWS)
        self.labels: dict[str, str] = {} if self.FILTER else {"filter": ""}
        self.hint: Words = ""
        self.filter = ""
        self.list = self.panes[self.PANES[0]]
        """The pane, other than the detail, that last had the focus."""
        self._turns: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: set[object] = set()
        self._detailed: Hashable = None
        self._afresh = False

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield Container(*self.placed(), id="panes")
        yield StatusLine()
        yield KeyBar()

    def placed(self) -> ComposeResult:
        yield from self.panes.values()

    def load(self) -> dict[str, Sheet]:
        """In a worker thread: a sheet for each pane."""
        raise NotImplementedError

    def detail(self, item: Any) -> Sheet:
        """In a worker thread: the sheet for the selected item, or for None."""
        raise NotImplementedError

    def allows(self, action: str) -> bool:
        return True

    def keeps_to_top(self, pane: Pane) -> bool:
        """Whether the cursor goes to the first row on an update. Usually it follows its own."""
        return False

    def shown(self) -> None:
        """After new sheets or a move of the cursor: the time to set the hint and labels."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return bool(self.filter or self._typing or self in self.app.screen_stack[1:])
        return self.allows(action)

    async def on_mount(self) -> None:
        await self.reload()

    def on_screen_resume(self) -> None:
        self.follow(self.reload)

    def follow(self, step: Callable[[], Any]) -> None:
        """Runs the step soon. Requests that pile up behind a slow one become one."""

        async def in_turn() -> None:
            async with self._turns[step]:
                self._waiting.discard(step)
                await step()

        if step not in self._waiting:
            self._waiting.add(step)
            self.run_worker(in_turn)  # type: ignore[arg-type]

    async def reload(self) -> None:
        async with self._turns["sheets"]:
            afresh, self._afresh = self._afresh, False
            sheets = await self.memcal.attempt(self.load)
            for name, pane in self.panes.items():
                if sheets and name in sheets:
                    sheet = sheets[name]
                    at = self.first_key(sheet) if afresh else None
                    pane.show(sheet, afresh=afresh or self.keeps_to_top(pane), at=at)
                elif not (sheets or pane.sheet.title):
                    pane.show(Sheet("", [], empty="Not loaded. The reason is below."))
        await self._load_detail()
        self.redraw()

    def first_key(self, sheet: Sheet) -> Hashable:
        """Where the cursor starts afresh. None is the top."""
        return None

    def start_afresh(self) -> None:
        """For other content, such as a new filter's: the cursor goes back to the top."""
        self._afresh = True
        self.limits.clear()
        self.follow(self.reload)

    async def undone(self) -> None:
        await self.reload()

    async def _load_detail(self) -> None:
        if (pane := self.panes.get("detail")) is None or not pane.display:
            return
        row = self.list.row
        sheet = await self.memcal.attempt(partial(self.detail, self.list.item))
        if sheet and row == self.list.row:
            subject = self.list.id, row and row.key
            pane.show(sheet, afresh=subject != self._detailed)
            self._detailed = subject

    def redraw(self) -> None:
        self.shown()
        for bar in self.children:
            if isinstance(bar, Bar):
                bar.keep_up()

    def on_resize(self) -> None:
        self.call_after_refresh(self.follow, self._load_detail)

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, Pane) and self.focused.id != "detail":
            self.list = self.focused
        self._cursor_changed()

    def on_pane_moved(self) -> None:
        self.memcal.said = ""
        if self.list.wants_more and self.limits[self.list.id or ""] <= len(self.list.sheet.rows):
            self.limits[self.list.id or ""] += PAGE_ROWS
            self.follow(self.reload)
        self._cursor_changed()

    def _cursor_changed(self) -> None:
        self.follow(self._load_detail)
        self.redraw()

    async def on_pane_chosen(self) -> None:
        await self.run_action("open")

    def matches(self, *texts: str | None) -> bool:
        return not self.filter or folded(self.filter) in folded(" ".join(filter(None, texts)))

    @property
    def _typing(self) -> bool:
        return self.focused is not None and self.focused.id == "filter"

    async def action_filter(self) -> None:
        if not self.FILTER:
            await self.run_action(SHORTCUTS["search"].action)
            return
        from textual.widgets import Input

        if not self.query("#filter"):
            box = Input(placeholder=self.FILTER, id="filter", compact=True, max_length=500)
            box.cursor_blink = False
            await self.mount(box, before="#panes")
        self.set_focus(self.query_one("#filter"))

    def on_input_changed(self, event: "Input.Changed") -> None:
        self.filter = event.value.strip()
        self.start_afresh()

    def on_input_submitted(self) -> None:
        self.set_focus(self.list)

    async def action_back(self) -> None:
        if self.filter or self._typing:
            self.filter = ""
            self.set_focus(self.list)
            await self.query("#filter").remove()
            self.follow(self.reload)
        else:
            self.memcal.said = ""
            self.app.pop_screen()

    def action_copy(self) -> None:
        self.copy_from(self.focused if isinstance(self.focused, Pane) else self.list)

    def copy_from(self, pane: Pane) -> None:
        rows = [pane.row] if pane.row else pane.sheet.rows
        if text := printable("\n".join(row.copied for row in rows if row.copied)):
            self.app.copy_to_clipboard(text)
            self.memcal.say((good("✓ Copied "), one_line(text, 60)))
