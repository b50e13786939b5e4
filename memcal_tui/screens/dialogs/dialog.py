"""A box over the screen, and the simplest kind: text with keys to answer it."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.screen import ModalScreen

from memcal_tui.screens.sheet import Line, Row, Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import Words, content
from memcal_tui.screens.widgets.bars import KeyBar
from memcal_tui.screens.widgets.owned import Owned
from memcal_tui.screens.widgets.pane import Pane

Answer = TypeVar("Answer")
Shown = tuple[Sequence[Line], str]
"""The lines, and the text that is copied."""


class Dialog(Owned, ModalScreen[Answer | None], inherit_bindings=False):
    """Going back answers None."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("back next_pane previous_pane")

    def __init__(self, heading: Words) -> None:
        super().__init__()
        self.heading = heading
        self.labels: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        box = Container(*self.body(), KeyBar(), id="box")
        box.border_title = content(self.heading, self.keys)
        yield box

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def on_screen_suspend(self) -> None:
        self.add_class("-covered")

    def on_screen_resume(self) -> None:
        self.remove_class("-covered")

    def answer(self, answer: Answer | None) -> None:
        """A second key, pressed before the box has gone, answers nothing."""
        if self.app.screen is self:
            self.dismiss(answer)

    def action_back(self) -> None:
        self.answer(None)


class Ask(Dialog[str]):
    """Answers with the name of a key in `answers`, which gives each its label. Enter is none."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("confirm onward series reject edit copy")

    def __init__(
        self, heading: Words, lines: Sequence[Line], copied: str = "", **answers: str
    ) -> None:
        super().__init__(heading)
        self.labels = answers | ({"copy": "Copy"} if copied else {})
        self._sheet = Sheet("", [Row((line,)) for line in lines])
        self._copied = copied

    def body(self) -> ComposeResult:
        yield Pane("text", "bare")

    def on_mount(self) -> None:
        self.query_one(Pane).show(self._sheet)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "back" or action in self.labels

    def action_confirm(self) -> None:
        self.answer("confirm")

    def action_onward(self) -> None:
        self.answer("onward")

    def action_series(self) -> None:
        self.answer("series")

    def action_reject(self) -> None:
        self.answer("reject")

    def action_edit(self) -> None:
        self.answer("edit")

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._copied)
        self.labels["copy"] = "Copied"
        self.refresh_bindings()


class Show(Ask):
    """It asks nothing, so nothing is lost by quitting from it."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("quit")


class LiveShow(Show):
    """Other people's text, read again at each change: it can expire or be purged while open."""

    def __init__(self, heading: Words, shown: Shown, read: Callable[[], Shown]) -> None:
        super().__init__(heading, *shown)
        self._read = read

    async def reload(self) -> None:
        if (shown := await self.memcal.attempt(self._read)) and shown[1] != self._copied:
            self._sheet, self._copied = Sheet("", [Row((line,)) for line in shown[0]]), shown[1]
            for pane in self.query(Pane):
                pane.show(self._sheet)
