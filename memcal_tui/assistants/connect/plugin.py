"""What the plugins for Hermes and OpenClaw share: their settings, tools and list of owners."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcal_tui.api.assistant import tools
from memcal_tui.assistants.connect.edits import Edit, of_text
from memcal_tui.assistants.connect.target import Target, memcal_command
from memcal_tui.assistants.hermes import SETTINGS_NAME, TOOLS_NAME
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import one_line


def checked_owners(owners: list[str]) -> list[str]:
    for owner in owners:
        if not re.fullmatch(r"[a-z_-]+:\S+", owner):
            raise Refusal(
                f"'{one_line(owner, 40)}' is not a platform and a user id. "
                "Write it like telegram:123456789."
            )
    return sorted(set(owners))


def files(
    home: Home,
    target: Target,
    folder: Path,
    contents: dict[str, tuple[str, str]],
    connecting: bool,
    **more_settings: object,
) -> list[Edit]:
    """Writes or removes a plugin. `contents` gives each file's description and text, by name."""
    settings = {"home": str(home.path), "command": memcal_command(), "owners": target.owners}
    contents = contents | {
        SETTINGS_NAME: ("its settings", json.dumps(settings | more_settings, indent=2) + "\n"),
        TOOLS_NAME: ("its list of tools", json.dumps(tools.described())),
    }
    verb = "Write" if connecting else "Remove"
    return [
        of_text(folder / name, f"{verb} {what}", text if connecting else None)
        for name, (what, text) in contents.items()
    ]


def setting(folder: Path, name: str) -> Any:
    """Of the plugin that is installed there, if one is."""
    with suppress(OSError, ValueError):
        return json.loads((folder / SETTINGS_NAME).read_bytes()).get(name)
    return None


def serves(home: Home, folder: Path) -> bool:
    return bool(setting(folder, "home") == str(home.path))
