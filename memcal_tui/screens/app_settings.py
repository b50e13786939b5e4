"""The `[app]` table of config.toml."""

import msgspec

from memcal_tui.config import editing
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.screens.shortcuts import SHORTCUTS
from memcal_tui.screens.themes import THEMES


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    theme: str = "dark"
    toast: bool = True
    bell: bool = True
    keys: dict[str, str] = {}


def read(home: Home) -> Settings:
    settings = home.config.section("app", Settings)
    if settings.theme not in THEMES:
        raise MemcalError(
            f"There is no theme '{settings.theme}'. In {home.config_path}, "
            f"use one of: {', '.join(THEMES)}."
        )
    for name, keys in settings.keys.items():
        if name not in SHORTCUTS or not all(key.strip() for key in keys.split(",")):
            raise MemcalError(
                f"In [app.keys] of {home.config_path}, '{name}' is not an action with keys. "
                f'Write it like unchanged = "x,ctrl+x". The actions are: {", ".join(SHORTCUTS)}.'
            )
    return settings


def save(home: Home, name: str, value: object) -> None:
    with editing(home.config_path) as document:
        if "app" not in document:
            document["app"] = {}
        document["app"][name] = value
