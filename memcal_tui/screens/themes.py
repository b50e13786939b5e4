"""Dark, light, and two that use the terminal's own colours."""

from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme


def _terminal(name: str, builtin: str) -> Theme:
    theme = BUILTIN_THEMES[builtin]
    own = {"edge": "ansi_bright_black", "selected": "ansi_default", "veil": "transparent"}
    return replace(theme, name=name, warning="ansi_yellow", variables=theme.variables | own)


def _colours(edge: str, selected: str, veil: str, **text: str) -> dict[str, str]:
    named = {f"text-{name}": colour for name, colour in text.items()}
    return {"edge": edge, "selected": selected, "veil": veil, **named}


_DARK = {"primary": "#82aaff", "secondary": "#6fd3d0", "warning": "#f2bd6b", "error": "#f7808e"}
_LIGHT = {"primary": "#2d5bc4", "secondary": "#0b7479", "warning": "#9a5b00", "error": "#bf2a3c"}

THEMES = {
    theme.name: theme
    for theme in (
        Theme(
            "dark",
            _DARK["primary"],
            _DARK["secondary"],
            _DARK["warning"],
            _DARK["error"],
            success="#97d387",
            foreground="#d9deea",
            background="#14171f",
            surface="#1b1f2a",
            panel="#232938",
            variables=_colours("#363e52", "#26304a", "#14171f 70%", success="#97d387", **_DARK),
        ),
        Theme(
            "light",
            _LIGHT["primary"],
            _LIGHT["secondary"],
            _LIGHT["warning"],
            _LIGHT["error"],
            success="#2c7430",
            foreground="#22262f",
            background="#fbfaf7",
            surface="#f3f1ec",
            panel="#e8e6df",
            dark=False,
            variables=_colours("#c5c4bf", "#e0e8f8", "#fbfaf7 70%", success="#2c7430", **_LIGHT),
        ),
        _terminal("terminal", "ansi-dark"),
        _terminal("terminal-light", "ansi-light"),
    )
}
