"""The provider as a plugin in Hermes' home, and the setting that turns it on."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcal_tui.api.assistant import tools
from memcal_tui.assistants import client
from memcal_tui.assistants import hermes as provider
from memcal_tui.assistants.connect.edits import Edit, of_yaml, place
from memcal_tui.assistants.connect.target import Target, memcal_command
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import one_line

_MANIFEST = (
    "name: memcal\nkind: exclusive\ndescription: A fresh brief of your plans on each turn.\n"
)


def plugin_folder(target: Target) -> Path:
    return Path(target.folder, "plugins", "memcal")


def checked_owners(owners: list[str]) -> list[str]:
    for owner in owners:
        if not re.fullmatch(r"[a-z_]+:\S+", owner):
            raise Refusal(
                f"'{one_line(owner, 40)}' is not a platform and a user id. "
                "Write it like telegram:123456789."
            )
    return sorted(set(owners))


def edits(home: Home, target: Target, connecting: bool) -> list[Edit]:
    folder, config = plugin_folder(target), Path(target.folder, "config.yaml")
    active = _active_provider(config)
    replaced = _replaced_earlier(folder) if active == "memcal" else active
    settings = {
        "home": str(home.path),
        "command": memcal_command(),
        "owners": target.owners,
        "replaced": replaced,
    }
    contents = {
        "__init__.py": ("the memory provider", Path(provider.__file__).read_text("utf-8")),
        "client.py": ("its client", Path(client.__file__).read_text("utf-8")),
        "plugin.yaml": ("its manifest", _MANIFEST),
        provider.SETTINGS_NAME: ("its settings", json.dumps(settings, indent=2) + "\n"),
        provider.TOOLS_NAME: ("its list of tools", json.dumps(tools.described())),
    }
    if connecting:
        summary = "Set memory.provider to memcal"
        if replaced:
            summary += f", in place of {replaced}: Hermes runs only one"
        files = [
            _file(folder / name, f"Write {what}", text) for name, (what, text) in contents.items()
        ]
        return [*files, of_yaml(config, summary, lambda old: _activate(old, "memcal"))]
    files = [_file(folder / name, f"Remove {what}", None) for name, (what, _) in contents.items()]
    summary = f"Set memory.provider back to {replaced}" if replaced else "Unset memory.provider"
    restoring = of_yaml(config, summary, lambda old: _activate(old, replaced))
    return [restoring] * (active == "memcal") + files


def afterwards(target: Target) -> str:
    return "Restart Hermes and its gateway. The tools need its memory toolset to be on."


def _file(path: Path, summary: str, text: str | None) -> Edit:
    return Edit(path, summary, lambda _: text)


def _activate(settings: Any, name: str | None) -> None:
    place(settings, ["memory", "provider"], name)


def _active_provider(config: Path) -> str | None:
    found: list[Any] = []
    of_yaml(
        config, "", lambda old: found.append((old.get("memory") or {}).get("provider"))
    ).is_needed()
    return str(found[0]) if found[0] else None


def _replaced_earlier(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        name: str | None = json.loads((folder / provider.SETTINGS_NAME).read_bytes()).get(
            "replaced"
        )
        return name
    return None
