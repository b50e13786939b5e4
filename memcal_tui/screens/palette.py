"""The command palette: every key that works on the screen, and what has no key."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import ClassVar, cast

from msgspec.structs import replace
from textual.binding import Binding, BindingType
from textual.command import CommandPalette, Hit, Hits, Provider
from textual.message import Message
from textual.widgets import Input
from textual.worker import WorkerCancelled

from memcal_tui.screens import app_settings
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.shortcuts import SETUP_STEPS, SHORTCUTS, key_names
from memcal_tui.screens.styled_text import accent, content
from memcal_tui.screens.themes import THEMES
from memcal_tui.screens.widgets.pane import Pane

_TITLE_WIDTH = 62


class Palette(CommandPalette):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "escape", id="back")]

    def __init__(self) -> None:
        super().__init__([Commands], placeholder="Type to find a command")

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False

    async def _on_message(self, message: Message) -> None:
        """An Enter right behind the typing must not choose from the list as it was before."""
        if isinstance(message, Input.Submitted):
            for search in [worker for worker in self.workers if worker.node is self]:
                with suppress(WorkerCancelled):
                    await search.wait()
        await super()._on_message(message)


class Commands(Provider):
    """Matches the typed words, in any order: a fuzzy match could run an unmeant decision."""

    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield hit

    async def search(self, query: str) -> Hits:
        for title, keys, run in self._commands():
            if all(word in title.lower() for word in query.lower().split()):
                line = content((title.ljust(_TITLE_WIDTH), accent(keys)), {})
                yield Hit(1, line, run, title)

    def _commands(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        """Each one's title, its key and what it does."""
        app, bindings = cast(Shell, self.app), self.screen.active_bindings.values()
        active = {b.binding.id: b.node for b in bindings if not isinstance(b.node, Pane)}
        for name, shortcut in SHORTCUTS.items():
            run = partial(app.run_action, shortcut.action or name, active.get(name))
            if name in active and name != "palette":
                yield shortcut.help, key_names(name, app.settings.keys)[0], run
            elif name in SETUP_STEPS:
                yield shortcut.help, "", run
        if not app.demo:
            yield "Try the demo", "", partial(app.exit, "demo")
        for theme in THEMES:
            yield f"Use the {theme} theme", "", partial(_set, app, "theme", theme)
        for alert in ("toast", "bell"):
            wanted = not getattr(app.settings, alert)
            title = f"Turn the {alert} {'on' if wanted else 'off'} for alerts"
            yield title, "", partial(_set, app, alert, wanted)


def _set(app: Shell, name: str, value: object) -> None:
    app.settings = replace(app.settings, **{name: value})
    app.theme = app.settings.theme
    said = value if name == "theme" else "on" if value else "off"
    job = partial(app_settings.save, app.home, name, value)
    app.run_worker(app.decide(job, f"The {name} is {said}."))
