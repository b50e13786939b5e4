"""A host, and where in it memcal is connected."""

import os
import sys
from pathlib import Path

import msgspec

HOSTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "hermes": "Hermes",
    "openclaw": "OpenClaw",
}
CHAT_HOSTS = ("hermes", "openclaw")
"""They have no projects, and other people may talk to them."""
FOLDER_NAMES = {host: f".{host.removesuffix('-code')}" for host in HOSTS}
_FOLDER_VARIABLES = {
    "claude-code": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "hermes": "HERMES_HOME",
    "openclaw": "OPENCLAW_STATE_DIR",
}
_PARENT_VARIABLES = {"gemini": "GEMINI_CLI_HOME", "openclaw": "OPENCLAW_HOME"}


class Target(msgspec.Struct, frozen=True):
    host: str
    folder: str
    """The host's own settings for this user."""
    project: str | None = None
    owners: list[str] = []
    """For a chat host: the owner on its platforms, as `platform:id`."""
    revision: int = 1
    """Of the settings, as they were when it was last connected."""

    def same_place(self, other: "Target") -> bool:
        return (self.host, self.folder, self.project) == (other.host, other.folder, other.project)

    @property
    def reach(self) -> str:
        if self.host not in CHAT_HOSTS:
            return f"in {self.project}" if self.project else "in every project"
        chats = f" and in direct chats with {', '.join(self.owners)}" if self.owners else ""
        return f"when used on this machine{chats}, never in groups"

    @property
    def how_to_connect(self) -> str:
        if self.project:
            return f"'memcal connect {self.host}' in {self.project}"
        return f"'memcal connect {self.host}{'' if self.host in CHAT_HOSTS else ' --everywhere'}'"


def settings_folder(host: str) -> str:
    if chosen := os.environ.get(_FOLDER_VARIABLES.get(host, "")):
        return os.path.abspath(os.path.expanduser(chosen))
    parent = os.environ.get(_PARENT_VARIABLES.get(host, ""))
    return str(Path(parent or Path.home(), FOLDER_NAMES[host]).expanduser().absolute())


def memcal_command() -> list[str]:
    """By its full path: a host's PATH is often not the shell's."""
    script = Path(sys.executable).with_name("memcal")
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "memcal_tui"]
