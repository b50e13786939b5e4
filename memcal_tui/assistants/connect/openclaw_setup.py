"""The plugin in OpenClaw's extensions, and the settings that let it see conversations."""

import json
from pathlib import Path
from typing import Any

from memcal_tui.api.assistant import tools
from memcal_tui.assistants import client
from memcal_tui.assistants.connect import plugin
from memcal_tui.assistants.connect.edits import Edit, of_json, place, read
from memcal_tui.assistants.connect.target import Target
from memcal_tui.home import Home

_PACKAGE = {"name": "memcal", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_ENTRY_KEYS = ["plugins", "entries", "memcal"]
_ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}


def plugin_folder(target: Target) -> Path:
    return Path(target.folder, "extensions", "memcal")


def edits(home: Home, target: Target, connecting: bool) -> list[Edit]:
    manifest = {
        "id": "memcal",
        "name": "Memcal",
        "description": "A fresh brief of your plans on each turn.",
        "activation": {"onStartup": True},
        "configSchema": {"type": "object", "additionalProperties": False, "properties": {}},
        "contracts": {"tools": [tool["name"] for tool in tools.described()]},
    }
    source = Path(client.__file__).with_name("openclaw.js")
    contents = {
        "index.js": ("the plugin", source.read_text("utf-8")),
        "package.json": ("its package", json.dumps(_PACKAGE, indent=2) + "\n"),
        "openclaw.plugin.json": ("its manifest", json.dumps(manifest, indent=2) + "\n"),
    }
    words = {"rule": client.STANDING_RULE, "warning": client.WARNING}
    files = plugin.files(home, target, plugin_folder(target), contents, connecting, **words)
    summary = "Turn the plugin memcal " + (
        "on, and allow it to read turns and add the brief (hooks.allowConversationAccess)"
        if connecting
        else "off"
    )
    switch = of_json(_config_path(target), summary, lambda old: _switch(old, connecting))
    # OpenClaw reloads its settings at once, and rejects those that name a missing plugin.
    return [*files, switch] if connecting else [switch, *files]


def is_installed(home: Home, target: Target) -> bool:
    enabled = read(of_json, _config_path(target), [*_ENTRY_KEYS, "enabled"])
    return bool(enabled) and plugin.serves(home, plugin_folder(target))


def afterwards(target: Target) -> str:
    return (
        "Restart OpenClaw's gateway. If other people can write to it, set its session.dmScope to "
        "per-channel-peer: by default their direct chats share one history with yours."
    )


def _config_path(target: Target) -> Path:
    return Path(target.folder, "openclaw.json")


def _switch(settings: Any, on: bool) -> None:
    place(settings, _ENTRY_KEYS, _ENTRY if on else None)
    # Where there is such a list, only its plugins load. An empty one would let all of them load.
    allowed = (settings.get("plugins") or {}).get("allow")
    if allowed and on and "memcal" not in allowed:
        allowed.append("memcal")
    elif allowed and not on and "memcal" in allowed and len(allowed) > 1:
        allowed.remove("memcal")
