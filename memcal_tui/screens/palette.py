"""The command palette: every key that works on the screen, and what has no key."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memcal_tui.screens import app_settings
from memcal_tui.screens.dialogs.pickers import Finder
from memcal_tui.screens.sheet import Cells, Column, Row, Sheet
from memcal_tui.screens.shortcuts import SHORTCUTS, key_names
from memcal_tui.screens.themes import THEMES
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.screens.words import accent

if TYPE_CHECKING:
    from memcal_tui.screens.app import MemcalApp

FLOWS = {
    "add_source": "sources.new_source_form:add_source",
    "connect": "brief.connect_dialogs:connect_assistant",
    "model": "dream.model_form:choose_model",
    "dream_now": "dream.dream_jobs:dream_now",
}
"""What can be started from any screen."""

Command = tuple[str, str, Callable[[], object]]
"""Its title, its keys and what it does."""


def start(app: "MemcalApp", flow: str) -> None:
    module, function = FLOWS[flow].split(":")
    app.run_worker(getattr(import_module(f"memcal_tui.screens.{module}"), function)(app))


def open_palette(app: "MemcalApp") -> None:
    commands = list(_commands(app))

    def find(typed: str) -> Sheet:
        rows = [
            Row((Cells((title, accent(keys))),), title, run)
            for title, keys, run in commands
            if all(word in title.lower() for word in typed.lower().split())
        ]
        return Sheet("", rows, columns=(Column(1), Column(right=True)), empty="No command matches.")

    def chosen(run: Callable[[], object] | None) -> None:
        if run:
            app.call_later(run)

    app.push_screen(Finder("Commands", find), chosen)


def _commands(app: "MemcalApp") -> Iterator[Command]:
    bound = app.screen.active_bindings.values()
    active = {each.binding.id: each.node for each in bound if not isinstance(each.node, Pane)}
    for name, shortcut in SHORTCUTS.items():
        if name in active and name != "palette":
            run = partial(app.run_action, shortcut.action or name, active[name])
            yield shortcut.help, key_names(name, app.settings.keys)[0], run
        elif name in FLOWS:
            yield shortcut.help, "", partial(start, app, name)
    if not app.demo:
        yield "Try the demo", "", partial(app.exit, "demo")
    for theme in THEMES:
        yield f"Use the {theme} theme", "", partial(_set, app, "theme", theme)
    for alert in ("toast", "bell"):
        wanted = not getattr(app.settings, alert)
        title = f"Turn the {alert} {'on' if wanted else 'off'} for flags within 48 hours"
        yield title, "", partial(_set, app, alert, wanted)


def _set(app: "MemcalApp", name: str, value: object) -> None:
    app.settings = replace(app.settings, **{name: value})
    app.theme = app.settings.theme
    said = value if name == "theme" else "on" if value else "off"
    job = partial(app_settings.save, app.home, name, value)
    app.run_worker(app.decide(job, f"The {name} is {said}."))
