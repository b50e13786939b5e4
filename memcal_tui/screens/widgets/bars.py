"""The lines around the panes: tabs with the engine's state, the status line and the keys.

Each is one `Content` with Textual's click actions. Textual's `Tabs` and `Footer` mount a widget
for every tab and key, which adds about 17 and 20 ms to opening a screen, of the 50 ms that a key
may take. `Footer` spends its 20 ms again whenever the bindings change, and at 80 columns it cuts
off its last keys, Back or Quit among them.
"""

from typing import ClassVar

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from memcal_tui.screens.shortcuts import SHORTCUTS, TABS, key_names
from memcal_tui.screens.show.header_line import header_line
from memcal_tui.screens.styled_text import Key, Styled, Words, accent, bold, content, dim
from memcal_tui.screens.widgets.owned import Owned

_ALWAYS = ("back", "quit")


class Bar(Owned, Widget):
    ALLOW_SELECT: ClassVar[bool] = False
    _drawn = Content()

    def on_mount(self) -> None:
        self.auto_links = False

    def line(self) -> Content:
        raise NotImplementedError

    def render(self) -> Content:
        self._drawn = self.line()
        return self._drawn

    def keep_up(self) -> None:
        if not self.line().is_same(self._drawn):
            self.refresh(layout=self.has_class("-trouble"))

    def button(self, words: Words, shortcut: str) -> Content:
        action = SHORTCUTS[shortcut].action or f"screen.{shortcut}"
        return content(words, self.keys).stylize(Style.from_meta({"@click": action}))


class TopBar(Bar):
    """The tabs, and under them the engine's state, which a toast may cover."""

    def line(self) -> Content:
        app = self.memcal
        title = content(bold(accent(f" {app.title} ")), self.keys)
        state = content((" ", header_line(app)), self.keys)
        roomy = self._tabs(" ")
        if title.cell_length + roomy.cell_length <= self.size.width:
            return title + roomy + "\n" + state
        tabs = roomy if roomy.cell_length <= self.size.width else self._tabs("")
        return tabs + "\n" + (title if app.demo else Content()) + state

    def _tabs(self, gap: str) -> Content:
        tabs = Content()
        for tab, name in TABS.items():
            label: Words = (" ", dim(Key(tab)), f" {name}{gap}")
            if tab == self.memcal.current_mode:
                key = key_names(tab, self.keys)[0]
                label = Styled("bold reverse $text-primary", f" {key} {name} ")
            tabs += self.button(label, tab)
        return tabs


class KeyBar(Bar):
    """The keys that work now, as many as fit. `?` has the rest."""

    _laid_out: tuple[object, Content] | None = None

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.keep_up())

    def line(self) -> Content:
        active = {bound.binding.id for bound in self.screen.active_bindings.values()}
        labels: dict[str, str] = getattr(self.screen, "labels", {})
        state = active, dict(labels), self.size.width
        if self._laid_out is None or self._laid_out[0] != state:
            self._laid_out = state, self._fitted(active, labels)
        return self._laid_out[1]

    def _fitted(self, active: set[str | None], labels: dict[str, str]) -> Content:
        buttons = {
            name: self.button((" ", Key(name), f" {label} "), name)
            for name, shortcut in SHORTCUTS.items()
            if name in active and (label := labels.get(name, shortcut.label))
        }
        last = next((name for name in _ALWAYS if name in buttons), None)
        spare = [name for name in buttons if name != last]
        while spare and sum(button.cell_length for button in buttons.values()) > self.size.width:
            del buttons[spare.pop()]
        return Content().join(buttons.values())


class StatusLine(Bar):
    """One line: what the last key did or, failing that, what to do here."""

    def keep_up(self) -> None:
        self.set_class(bool(self.memcal.trouble), "-trouble")
        super().keep_up()

    def line(self) -> Content:
        app = self.memcal
        return content(app.trouble or app.said or dim(app.page.hint), self.keys)
