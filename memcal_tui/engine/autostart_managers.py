"""What systemd and launchd each need to keep a user's program running."""

import os
import plistlib
from pathlib import Path

_RESTART_SECONDS = 30
_UNIT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})


class Systemd:
    name = "systemd"

    def __init__(self, service: str) -> None:
        unit, control = f"{service}.service", ["systemctl", "--user"]
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.file = settings / "systemd" / "user" / unit
        self.starting = [[*control, "daemon-reload"], [*control, "enable", "--now", unit]]
        self.stopping = [[*control, "disable", "--now", unit]]
        self.after_removal = [[*control, "daemon-reload"]]
        self.asking = [*control, "is-active", unit]

    def definition(self, command: list[str], environment: dict[str, str], log: Path) -> bytes:
        """Its output goes to systemd's own log."""
        lines = [
            "[Unit]",
            "Description=memcal-tui: collects messages and dreams at night",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(_quoted, command))}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
            "Restart=on-failure",
            f"RestartSec={_RESTART_SECONDS}",
            "UMask=0077",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return os.fsencode("\n".join(lines) + "\n")

    def is_running(self, answer: str) -> bool:
        return answer.strip() == "active"


class Launchd:
    name = "launchd"

    def __init__(self, service: str) -> None:
        self._label, domain = f"local.{service}", f"gui/{os.getuid()}"
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self._label}.plist"
        self.starting = [["launchctl", "bootstrap", domain, str(self.file)]]
        self.stopping = [["launchctl", "bootout", f"{domain}/{self._label}"]]
        self.after_removal: list[list[str]] = []
        self.asking = ["launchctl", "print", f"{domain}/{self._label}"]

    def definition(self, command: list[str], environment: dict[str, str], log: Path) -> bytes:
        return plistlib.dumps(
            {
                "Label": self._label,
                "ProgramArguments": command,
                "EnvironmentVariables": environment,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": _RESTART_SECONDS,
                # Otherwise launchd throttles it, and an assistant's turn waits on its socket.
                "ProcessType": "Interactive",
                "StandardErrorPath": str(log),
                "Umask": 0o077,
            }
        )

    def is_running(self, answer: str) -> bool:
        return "state = running" in answer


def _quoted(word: str) -> str:
    return f'"{word.translate(_UNIT_ESCAPES)}"'
