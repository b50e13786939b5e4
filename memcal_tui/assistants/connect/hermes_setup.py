"""The provider as a plugin in Hermes' home, and the setting that turns it on."""

from pathlib import Path
from typing import Any

from memcal_tui.assistants import client
from memcal_tui.assistants import hermes as provider
from memcal_tui.assistants.connect import plugin
from memcal_tui.assistants.connect.edits import Edit, of_yaml, place, read
from memcal_tui.assistants.connect.target import Target
from memcal_tui.home import Home

_MANIFEST = (
    "name: memcal\nkind: exclusive\ndescription: A fresh brief of your plans on each turn.\n"
)


def plugin_folder(target: Target) -> Path:
    return Path(target.folder, "plugins", "memcal")


def edits(home: Home, target: Target, connecting: bool) -> list[Edit]:
    folder, config = plugin_folder(target), Path(target.folder, "config.yaml")
    active = _active_provider(target)
    replaced = plugin.setting(folder, "replaced") if active == "memcal" else active
    contents = {
        "__init__.py": ("the memory provider", Path(provider.__file__).read_text("utf-8")),
        "client.py": ("its client", Path(client.__file__).read_text("utf-8")),
        "plugin.yaml": ("its manifest", _MANIFEST),
    }
    files = plugin.files(home, target, folder, contents, connecting, replaced=replaced)
    if connecting:
        summary = "Set memory.provider to memcal"
        if replaced:
            summary += f", in place of {replaced}: Hermes runs only one"
        return [*files, of_yaml(config, summary, lambda old: _activate(old, "memcal"))]
    summary = f"Set memory.provider back to {replaced}" if replaced else "Unset memory.provider"
    restoring = of_yaml(config, summary, lambda old: _activate(old, replaced))
    return [restoring] * (active == "memcal") + files


def is_installed(home: Home, target: Target) -> bool:
    return _active_provider(target) == "memcal" and plugin.serves(home, plugin_folder(target))


def afterwards(target: Target) -> str:
    return "Restart Hermes and its gateway. The tools need its memory toolset to be on."


def _activate(settings: Any, name: str | None) -> None:
    place(settings, ["memory", "provider"], name)


def _active_provider(target: Target) -> str | None:
    name = read(of_yaml, Path(target.folder, "config.yaml"), ["memory", "provider"])
    return str(name) if name else None
