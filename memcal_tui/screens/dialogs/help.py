"""The keys that work on a screen, and what its symbols mean."""

from typing import Any

from textual.binding import Binding, BindingType
from textual.screen import Screen

from memcal_tui.api.views.plan_view import CHECKED
from memcal_tui.screens.dialogs.dialog import Show
from memcal_tui.screens.page import Page
from memcal_tui.screens.sheet import BLANK, Ends, Line, Prose
from memcal_tui.screens.shortcuts import SHORTCUTS, TABS, key_names
from memcal_tui.screens.styled_text import Words, accent, bold, info, warn
from memcal_tui.screens.widgets.pane import Pane

_WIDTH = 16
_SYMBOLS: list[tuple[Words, str]] = [
    (warn("●"), "New messages in a thread that the plan rests on"),
    (warn("?"), "Messages elsewhere that may be about the plan"),
    (info("◆"), "A correction or proposal to confirm or reject"),
    (info("◇"), CHECKED.capitalize()),
    (accent("+"), "A thread that may hold a new plan"),
]


class Help(Show):
    def __init__(self, screen: Screen[Any]) -> None:
        assert isinstance(screen, Page)
        active = {bound.binding.id for bound in screen.active_bindings.values()}
        moving, general = _names(Pane.BINDINGS), _names(Page.BINDINGS)
        groups = {
            "Here": [name for name in SHORTCUTS if name in active - {*moving, *general}],
            "Everywhere": [name for name in general if name not in TABS],
            "Moving": moving,
            "Screens": list(TABS),
        }
        lines: list[Line] = []
        for title, names in groups.items():
            lines += [Ends(bold(title))] if names else []
            for name in names:
                keys = " ".join(key_names(name, screen.keys)).ljust(_WIDTH)
                lines.append(Prose(SHORTCUTS[name].help, accent(f"{keys} ")))
            if title == "Here":
                lines += [*[BLANK] * bool(names), Ends(bold("Symbols"))]
                lines += [Prose(text, (mark, " " * _WIDTH)) for mark, text in _SYMBOLS]
            lines.append(BLANK)
        super().__init__("Help", lines[:-1])


def _names(bound: list[BindingType]) -> list[str]:
    return [binding.id for binding in bound if isinstance(binding, Binding) and binding.id]
