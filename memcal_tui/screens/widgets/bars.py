"""The header, with tabs and the engine's state, and the bar of keys."""

from typing import ClassVar

from textual import events
from textual.content import Content
from textual.widget import Widget

from memcal_tui.screens.shortcuts import SHORTCUTS, TABS
from memcal_tui.screens.widgets.owned import Owned
from memcal_tui.screens.words import Key, Styled, Words, accent, bold, content, dim

_ALWAYS = ("back", "quit")


class Bar(Owned, Widget):
    """Its first line is a run of pieces, each of which can be clicked."""

    ALLOW_SELECT: ClassVar[bool] = False
    _targets: tuple[tuple[int, str], ...] = ()
    _drawn = Content()

    def line(self) -> Content:
        raise NotImplementedError

    def render(self) -> Content:
        self._drawn = self.line()
        return self._drawn

    def keep_up(self) -> None:
        if not self.line().is_same(self._drawn):
            self.refresh(layout=self.has_class("-trouble"))

    def run_of(self, pieces: list[tuple[Words, str]]) -> Content:
        line, targets = Content(), []
        for words, action in pieces:
            line += content(words, self.keys)
            targets.append((line.cell_length, action))
        self._targets = tuple(targets)
        return line

    async def on_click(self, event: events.Click) -> None:
        action = next((action for end, action in self._targets if event.x < end), "")
        if action and event.y == 0:
            await self.app.run_action(action, self.screen)


class TopBar(Bar):
    def line(self) -> Content:
        app, width = self.memcal, self.size.width
        pieces: list[tuple[Words, str]] = [(bold(accent(f" {app.title} ")), "")]
        for tab in TABS:
            label: Words = (" ", dim(Key(tab)), f" {tab.title()} ")
            if tab == app.current_mode:
                label = Styled("bold reverse $text-primary", (" ", _bare(self, tab), " "))
            pieces.append((label, SHORTCUTS[tab].action))
        tabs, state = self.run_of(pieces), content(app.state_line(), self.keys)
        if self.size.height > 1:
            return tabs + Content("\n ") + state
        return (
            tabs + Content(" " * max(width - tabs.cell_length - state.cell_length - 1, 1)) + state
        )


def _bare(bar: Bar, tab: str) -> str:
    return f"{content(Key(tab), bar.keys).plain} {tab.title()}"


class KeyBar(Bar):
    """The keys that work now, as many as fit. `?` has the rest."""

    _laid_out: tuple[object, Content] | None = None

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.keep_up())

    def line(self) -> Content:
        active = {each.binding.id for each in self.screen.active_bindings.values()}
        labels: dict[str, str] = getattr(self.screen, "labels", {})
        state = active, dict(labels), self.size.width
        if self._laid_out is None or self._laid_out[0] != state:
            self._laid_out = state, self._fitted(active, labels)
        return self._laid_out[1]

    def _fitted(self, active: set[str | None], labels: dict[str, str]) -> Content:
        pieces: dict[str, Words] = {
            name: (" ", Key(name), f" {label} ")
            for name, shortcut in SHORTCUTS.items()
            if name in active and (label := labels.get(name, shortcut.label))
        }
        sizes = {name: content(words, self.keys).cell_length for name, words in pieces.items()}
        last = next((name for name in _ALWAYS if name in pieces), None)
        spare = [name for name in pieces if name != last]
        while spare and sum(sizes.values()) > self.size.width:
            del sizes[spare.pop()]
        return self.run_of([(pieces[name], SHORTCUTS[name].action or name) for name in sizes])


class Said(Bar):
    """One line: what the last key did or, failing that, what to do here."""

    def keep_up(self) -> None:
        self.set_class(bool(self.memcal.trouble), "-trouble")
        super().keep_up()

    def line(self) -> Content:
        app = self.memcal
        return content(app.trouble or app.said or dim(app.page.hint), self.keys)
