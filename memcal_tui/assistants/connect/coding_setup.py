"""The hooks and the MCP server, in the settings of Claude Code, Codex and Gemini CLI."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from memcal_tui.assistants.connect import project
from memcal_tui.assistants.connect.edits import Edit, of_json, of_toml, place
from memcal_tui.assistants.connect.target import FOLDER_NAMES, Target, memcal_command
from memcal_tui.assistants.hook import SCHEDULING_TOOLS
from memcal_tui.home import Home

_HOOK_SECONDS = 15
_EVENTS = {
    "claude-code": {
        "UserPromptSubmit": None,
        "SessionStart": "resume|compact|fork",
        "Stop": None,
        "PostToolUse": "|".join(SCHEDULING_TOOLS),
    },
    "codex": {"UserPromptSubmit": None, "SessionStart": "resume|compact", "Stop": None},
    "gemini": {"BeforeAgent": None, "SessionStart": "resume", "AfterAgent": None},
}
"""Each with its matcher. A new session needs no brief of its own: its first prompt brings one."""
_AFTERWARDS = {
    "claude-code": "Restart Claude Code to load the tools.",
    "codex": "Restart Codex. It loads a project's settings only if you trust the project, "
    "and skips new or changed hooks until you trust them in /hooks.",
    "gemini": "Restart Gemini CLI. It loads a project's settings only in a folder that you trust.",
}
_OURS = re.compile(r"memcal(?:[-_]tui)?'? hook (?:claude-code|codex|gemini)\b")


def edits(home: Home, target: Target, connecting: bool) -> list[Edit]:
    host, verb = target.host, "Add" if connecting else "Remove"
    folder = Path(target.project, FOLDER_NAMES[host]) if target.project else Path(target.folder)
    hook, server = (handler(home, host), mcp_server(home, host)) if connecting else (None, None)
    hooks_summary = f"{verb} hooks on {', '.join(_EVENTS[host])}"
    server_summary = f"{verb} the MCP server memcal"
    if connecting:
        hooks_summary += f", which run: {shlex.join(_hook_command(home, host))}"
        server_summary += f", which runs: {shlex.join([*memcal_command(), 'mcp'])}"

    hooks_name, servers, keys = "settings.json", folder / "settings.json", ["mcpServers", "memcal"]
    if host == "codex":
        hooks_name, servers, keys = "hooks.json", folder / "config.toml", ["mcp_servers", "memcal"]
    elif host == "claude-code":
        moved = Path(target.folder) != Path.home() / ".claude" or "CLAUDE_CONFIG_DIR" in os.environ
        servers = Path(target.folder if moved else Path.home(), ".claude.json")
        if target.project:
            hooks_name, keys = "settings.local.json", ["projects", target.project, *keys]
    of_servers = of_toml if host == "codex" else of_json
    found = [
        of_json(folder / hooks_name, hooks_summary, lambda old: _set_hooks(old, host, hook)),
        of_servers(servers, server_summary, lambda old: place(old, keys, server)),
    ]
    if not target.project:
        return found
    inside = list(dict.fromkeys(edit.path for edit in found if edit.path.parent == folder))
    return project.exclusions(Path(target.project), inside, connecting) + found


def afterwards(target: Target) -> str:
    return _AFTERWARDS[target.host]


def handler(home: Home, host: str) -> dict[str, Any]:
    program, *arguments = command = _hook_command(home, host)
    if host == "claude-code":
        return {"type": "command", "command": program, "args": arguments, "timeout": _HOOK_SECONDS}
    through_shell = {"type": "command", "command": shlex.join(command)}
    if host == "gemini":
        return through_shell | {"name": "memcal", "timeout": _HOOK_SECONDS * 1000}
    return through_shell | {"timeout": _HOOK_SECONDS}


def mcp_server(home: Home, host: str) -> dict[str, Any]:
    program, *arguments = memcal_command()
    environment = {"MEMCAL_HOME": str(home.path)}
    server = {"command": program, "args": [*arguments, "mcp"], "env": environment}
    # Claude Code otherwise hides the tools until the model searches for them.
    return server | {"type": "stdio", "alwaysLoad": True} if host == "claude-code" else server


def _hook_command(home: Home, host: str) -> list[str]:
    return [*memcal_command(), "hook", host, "--home", str(home.path)]


def _set_hooks(settings: Any, host: str, hook: dict[str, Any] | None) -> None:
    for event, matcher in _EVENTS[host].items():
        groups = (settings.get("hooks") or {}).get(event, [])
        wanted = ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        ours = [group for group in groups if any(map(_is_ours, group.get("hooks", ())))]
        if ours == ([wanted] if hook else []):
            continue
        for group in ours:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
        kept = [group for group in groups if group not in ours or group["hooks"]]
        place(settings, ["hooks", event], [*kept, wanted] if hook else kept or None)


def _is_ours(hook: dict[str, Any]) -> bool:
    return _OURS.search(" ".join([hook.get("command", ""), *hook.get("args", ())])) is not None
