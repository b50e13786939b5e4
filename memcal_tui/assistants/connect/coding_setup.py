"""The hooks and the MCP server, in the settings of Claude Code, Codex and Gemini CLI."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from memcal_tui.assistants.connect import project
from memcal_tui.assistants.connect.edits import Edit, nested, of_json, of_toml, place, read
from memcal_tui.assistants.connect.target import FOLDER_NAMES, Target, memcal_command
from memcal_tui.assistants.hook import GEMINI_SUBAGENT_TOOL, PROMPT_EVENTS, SCHEDULING_TOOLS
from memcal_tui.home import Home

_HOOK_SECONDS = 15
_EVENTS = {
    "claude-code": {
        "UserPromptSubmit": None,
        "SessionStart": "compact",
        "SubagentStart": None,
        "Stop": None,
        "PostToolUse": "|".join(SCHEDULING_TOOLS),
    },
    "codex": {
        "UserPromptSubmit": None,
        "SessionStart": "compact",
        "SubagentStart": None,
        "Stop": None,
    },
    "gemini": {"BeforeAgent": None, "BeforeTool": GEMINI_SUBAGENT_TOOL, "AfterAgent": None},
}
"""Each with its matcher. A new or resumed session needs no brief: its first prompt brings one."""
_CLAUDE_RULE = "mcp__memcal"
_CODEX_WAIT, _CODEX_WAIT_MS = "mcp_optional_startup_grace_ms", 10_000
_GRANTS = {
    "claude-code": f"memcal's tools to run without asking (permissions.allow: {_CLAUDE_RULE})",
    "codex": f"MCP servers 10 s to start, so that the first turn has the tools ({_CODEX_WAIT})",
    "gemini": "memcal's tools to run without asking (trust: true)",
}
_AFTERWARDS = {
    "claude-code": "Restart Claude Code to load the tools.",
    "codex": "Restart Codex. It loads a project's settings only if you trust the project, "
    "and skips new or changed hooks until you trust them in /hooks.",
    "gemini": "Restart Gemini CLI. It loads a project's settings only in a folder that you trust.",
}
_OURS = re.compile(r"memcal(?:[-_]tui)?'? hook (?:claude-code|codex|gemini)\b")


def edits(home: Home, target: Target, connecting: bool) -> list[Edit]:
    host, verb = target.host, "Add" if connecting else "Remove"
    hooks = _hooks_path(target)
    folder = hooks.parent
    hook, server = (handler(home, host), mcp_server(home, host)) if connecting else (None, None)
    hooks_summary = f"{verb} hooks on {', '.join(_EVENTS[host])}"
    server_summary = f"{verb} the MCP server memcal"
    if connecting:
        hooks_summary += f", which run: {shlex.join(_hook_command(home, host))}"
        server_summary += f", which runs: {shlex.join([*memcal_command(), 'mcp'])}"
    grant_summary = f"{'Allow' if connecting else 'No longer allow'} {_GRANTS[host]}"
    if connecting and host == "gemini":
        server_summary += f". {grant_summary}"

    servers, keys = _server_entry(target)
    of_servers = of_toml if host == "codex" else of_json
    found = [
        of_json(hooks, hooks_summary, lambda old: _set_hooks(old, host, hook)),
        of_servers(servers, server_summary, lambda old: _set_server(old, keys, server)),
    ]
    if host == "claude-code":
        found.append(of_json(hooks, grant_summary, lambda old: _allow_tools(old, connecting)))
    elif host == "codex":
        found.append(of_toml(servers, grant_summary, lambda old: _wait_for_tools(old, connecting)))
    if not target.project:
        return found
    inside = list(dict.fromkeys(edit.path for edit in found if edit.path.parent == folder))
    return project.exclusions(Path(target.project), inside, connecting) + found


def is_installed(home: Home, target: Target) -> bool:
    """Whether the host's prompts still reach this home and it has the tools, by any version."""
    if not read(of_toml if target.host == "codex" else of_json, *_server_entry(target)):
        return False
    groups = read(of_json, _hooks_path(target), ["hooks", PROMPT_EVENTS[target.host]]) or ()
    hooks = (hook for group in groups for hook in group.get("hooks", ()) if _is_ours(hook))
    return any(
        (hook.get("args") or shlex.split(hook["command"]))[-1] == str(home.path) for hook in hooks
    )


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
    if host == "gemini":
        return server | {"trust": True}
    # Claude Code otherwise hides the tools until the model searches for them.
    return server | {"type": "stdio", "alwaysLoad": True} if host == "claude-code" else server


def _hook_command(home: Home, host: str) -> list[str]:
    return [*memcal_command(), "hook", host, "--home", str(home.path)]


def _hooks_path(target: Target) -> Path:
    name = "hooks.json" if target.host == "codex" else "settings.json"
    if not target.project:
        return Path(target.folder, name)
    name = "settings.local.json" if target.host == "claude-code" else name
    return Path(target.project, FOLDER_NAMES[target.host], name)


def _server_entry(target: Target) -> tuple[Path, list[str]]:
    """The file that names the MCP server, and the keys that lead to it."""
    folder, keys = _hooks_path(target).parent, ["mcpServers", "memcal"]
    if target.host == "codex":
        return folder / "config.toml", ["mcp_servers", "memcal"]
    if target.host == "gemini":
        return folder / "settings.json", keys
    moved = Path(target.folder) != Path.home() / ".claude" or "CLAUDE_CONFIG_DIR" in os.environ
    path = Path(target.folder if moved else Path.home(), ".claude.json")
    return path, ["projects", target.project, *keys] if target.project else keys


def _set_server(settings: Any, keys: list[str], server: dict[str, Any] | None) -> None:
    """Limits that the owner put on the entry, such as a list of tools or no trust, stay."""
    if server is None or not (old := nested(settings, keys)):
        place(settings, keys, server)
        return
    for name, value in server.items():
        if name != "trust" or name not in old:
            place(old, [name], value)


def _allow_tools(settings: Any, connecting: bool) -> None:
    rules = (settings.get("permissions") or {}).get("allow", [])
    if not isinstance(rules, list):
        raise TypeError
    if (_CLAUDE_RULE in rules) != connecting:
        others = [rule for rule in rules if rule != _CLAUDE_RULE]
        place(settings, ["permissions", "allow"], others + [_CLAUDE_RULE] * connecting or None)


def _wait_for_tools(settings: Any, connecting: bool) -> None:
    """A wait that the owner chose is left as it is."""
    if connecting:
        settings.setdefault(_CODEX_WAIT, _CODEX_WAIT_MS)
    elif settings.get(_CODEX_WAIT) == _CODEX_WAIT_MS:
        del settings[_CODEX_WAIT]


def _set_hooks(settings: Any, host: str, handler: dict[str, Any] | None) -> None:
    # Gemini's SessionStart was the first release's, and is taken out.
    for event in dict.fromkeys([*_EVENTS[host], "SessionStart"]):
        matcher, hook = _EVENTS[host].get(event), handler if event in _EVENTS[host] else None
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
