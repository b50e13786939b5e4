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
}
FOLDER_NAMES = {"claude-code": ".claude", "codex": ".codex", "gemini": ".gemini"}
_FOLDER_VARIABLES = {
    "claude-code": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "hermes": "HERMES_HOME",
}


class Target(msgspec.Struct, frozen=True):
    host: str
    folder: str
    """The host's own settings for this user."""
    project: str | None = None
    owners: list[str] = []
    """For Hermes: the owner on chat platforms, as `platform:id`."""

    def same_place(self, other: "Target") -> bool:
        return (self.host, self.folder, self.project) == (other.host, other.folder, other.project)

    @property
    def reach(self) -> str:
        if self.host != "hermes":
            return f"in {self.project}" if self.project else "in every project"
        chats = f" and in direct chats with {', '.join(self.owners)}" if self.owners else ""
        return f"when used on this machine{chats}, never in groups"

    @property
    def how_to_connect(self) -> str:
        if self.project:
            return f"'memcal connect {self.host}' in {self.project}"
        return f"'memcal connect {self.host}{'' if self.host == 'hermes' else ' --everywhere'}'"


def settings_folder(host: str) -> str:
    if chosen := os.environ.get(_FOLDER_VARIABLES.get(host, "")):
        return os.path.abspath(os.path.expanduser(chosen))
    parent = os.environ.get("GEMINI_CLI_HOME") if host == "gemini" else None
    return str(Path(parent or Path.home(), FOLDER_NAMES.get(host, ".hermes")).absolute())


def memcal_command() -> list[str]:
    """By its full path: a host's PATH is often not the shell's."""
    script = Path(sys.executable).with_name("memcal")
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "memcal_tui"]
