"""The command palette: every key that works on the screen, and what has no key."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from textual.app import SystemCommand
from textual.screen import Screen

from memcal_tui.screens import settings
from memcal_tui.screens.keys import SHORTCUTS, key_names
from memcal_tui.screens.themes import THEMES
from memcal_tui.screens.widgets.pane import Pane

if TYPE_CHECKING:
    from memcal_tui.screens.app import MemcalApp

FLOWS = {
    "add_source": "sources.adding:add_source",
    "connect": "brief.connecting:connect_assistant",
    "model": "dream.choosing:choose_model",
    "dream_now": "dream.running:dream_now",
}
"""What can be started from any screen."""


def start(app: "MemcalApp", flow: str) -> None:
    module, function = FLOWS[flow].split(":")
    app.run_worker(getattr(import_module(f"memcal_tui.screens.{module}"), function)(app))


def commands(app: "MemcalApp", screen: Screen[Any]) -> Iterator[SystemCommand]:
    active = {
        each.binding.id: each
        for each in screen.active_bindings.values()
        if not isinstance(each.node, Pane)
    }
    for name, shortcut in SHORTCUTS.items():
        if name in active and name != "palette":
            keys = ", ".join(key_names(name, app.settings.keys))
            run = partial(app.run_action, shortcut.action or name, active[name].node)
            yield SystemCommand(shortcut.help, keys.replace("[", r"\["), run)
        elif name in FLOWS:
            yield SystemCommand(shortcut.help, "", partial(start, app, name))
    if not app.demo:
        yield SystemCommand("Try the demo", "", partial(app.exit, "demo"))
    for theme in THEMES:
        yield SystemCommand(f"Theme: {theme}", "", partial(_set, app, "theme", theme))
    for alert in ("toast", "bell"):
        wanted = not getattr(app.settings, alert)
        title = f"Turn the {alert} {'on' if wanted else 'off'}"
        when = "For a flag on a plan within 48 hours"
        yield SystemCommand(title, when, partial(_set, app, alert, wanted))


def _set(app: "MemcalApp", name: str, value: object) -> None:
    app.settings = replace(app.settings, **{name: value})
    app.theme = app.settings.theme
    said = value if name == "theme" else "on" if value else "off"
    job = partial(settings.save, app.home, name, value)
    app.run_worker(app.decide(job, f"The {name} is {said}."))
