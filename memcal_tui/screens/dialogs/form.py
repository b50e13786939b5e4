"""Labelled fields with offers. A refusal is shown in the form, and what was typed stays."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from memcal_tui.errors import MemcalError
from memcal_tui.screens.dialogs.dialog import Dialog
from memcal_tui.screens.sheet import Line, Prose, Sheet, fixed
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import Key, Words, accent, bad, bold, dim, info, joined
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.screens.widgets.word_completer import WordCompleter
from memcal_tui.text import printable


class Field(Struct):
    name: str
    label: str
    value: str = ""
    example: str = ""
    offers: Sequence[str] = ()
    secret: bool = False
    completer: WordCompleter | None = None


class Form(Dialog[bool]):
    """Answers True once `submit` has gone through."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings("offer"),
        Binding("enter", "submit", id="submit", priority=True),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, heading: Words, intro: Sequence[Line], fields: Sequence[Field]) -> None:
        super().__init__(heading)
        self.fields = {field.name: field for field in fields}
        self.inputs = {field.name: _input(field) for field in fields}
        self._intro = intro
        self._remarks = Pane("remarks", "bare")
        self._outcome: Words = ""
        self._submitting = False

    def body(self) -> ComposeResult:
        if self._intro:
            yield Pane("intro", "bare")
        width = max(len(field.label) for field in self.fields.values()) + 2
        for name, field in self.fields.items():
            label = Static(Content(field.label.ljust(width)))
            yield Horizontal(label, self.inputs[name], classes="field")
        yield self._remarks

    def on_mount(self) -> None:
        for pane in self.query(Pane):
            pane.can_focus = False
            pane.show(Sheet("", [fixed(*self._intro)] if pane.id == "intro" else []))

    def typed(self, name: str) -> str:
        value = self.inputs[name].value
        return value if self.fields[name].secret else value.strip()

    def understood(self) -> list[Line]:
        """What the form makes of its fields so far."""
        return []

    async def submit(self) -> bool:
        """False keeps the form open. A `MemcalError` does too, and is shown."""
        raise NotImplementedError

    @property
    def _offers(self) -> Sequence[str]:
        return self.fields[self.focused.name or ""].offers if self.focused else ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "offer" or bool(self._offers)

    def remark(self, outcome: Words = "") -> None:
        self._outcome = outcome
        value = self.focused.value if isinstance(self.focused, Input) else None
        offers = [bold(accent(offer)) if offer == value else info(offer) for offer in self._offers]
        lines = [Prose(joined(offers), (Key("offer"), dim(" offers  ")))] if offers else []
        said = [Prose(outcome)] if outcome else self.understood()
        self._remarks.show(Sheet("", [fixed(*lines, *said)]))

    def on_descendant_focus(self) -> None:
        for row in self.query(".field"):
            row.set_class(self.focused in row.children, "-current")
        self.remark(self._outcome)

    def on_input_changed(self) -> None:
        self.remark()

    def action_offer(self) -> None:
        assert isinstance(self.focused, Input)
        offers, box = [printable(offer) for offer in self._offers], self.focused
        place = offers.index(box.value) + 1 if box.value in offers else 0
        box.value = offers[place % len(offers)]
        box.select_all()

    def action_submit(self) -> None:
        if not self._submitting:
            self._submitting = True
            self.run_worker(self._see_through())

    async def _see_through(self) -> None:
        try:
            if await self.submit():
                self.answer(True)
        except MemcalError as error:
            self.remark(bad(f"✗ {error}"))
        finally:
            self._submitting = False


def _input(field: Field) -> Input:
    value = printable(field.value)
    box = Input(value, field.example, password=field.secret, name=field.name, compact=True)
    box.cursor_blink, box.suggester = False, field.completer
    return box
