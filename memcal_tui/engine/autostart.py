"""Runs the engine at login, so that collection and dream go on with the app closed."""

import os
import subprocess
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import msgspec

from memcal_tui.engine.autostart_managers import Launchd, Systemd
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.text import one_line

_KEPT_VARIABLES = ("PATH", "TZ", "MEMCAL_COLLECT_INTERVAL_MINUTES", "SSL_CERT_FILE")
"""Never a key: the file is plain text."""
_COMMAND_SECONDS = 60


class Manager(Protocol):
    name: str
    file: Path
    starting: list[list[str]]
    stopping: list[list[str]]
    after_removal: list[list[str]]
    asking: list[str]

    def definition(self, command: list[str], environment: dict[str, str], log: Path) -> bytes: ...

    def is_running(self, answer: str) -> bool: ...


class ServiceStatus(msgspec.Struct, frozen=True):
    manager: str
    file: Path
    installed: bool
    running: bool


def install(home: Home) -> ServiceStatus:
    """Again after an upgrade or a move, it rewrites the file and restarts."""
    manager = _manager(home)
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if os.environ.get(name)}
    environment = {"MEMCAL_HOME": str(home.path.absolute()), **kept}
    command = [sys.executable, "-P", "-m", "memcal_tui", "serve"]
    definition = manager.definition(command, environment, home.path.absolute() / "service.log")
    before = manager.file.read_bytes() if manager.file.exists() else None
    if before:
        _stop(manager)
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    manager.file.write_bytes(definition)
    try:
        for step in manager.starting:
            _require(_run(step))
    except MemcalError:
        if before is None:
            manager.file.unlink()
        raise
    return status(home)


def remove(home: Home) -> bool:
    """Whether there was one. The home is not touched."""
    manager = _manager(home)
    if not manager.file.exists():
        return False
    _stop(manager)
    manager.file.unlink()
    for step in manager.after_removal:
        _run(step)
    return True


def status(home: Home) -> ServiceStatus:
    manager = _manager(home)
    installed = manager.file.exists()
    running = installed and manager.is_running(_run(manager.asking).stdout)
    return ServiceStatus(manager.name, manager.file, installed, running)


def _manager(home: Home) -> Manager:
    # Each home has a service of its own.
    name = f"memcal-tui-{zlib.crc32(os.fsencode(home.path.resolve())):08x}"
    kinds: dict[str, Callable[[str], Manager]] = {"darwin": Launchd}
    return kinds.get(sys.platform, Systemd)(name)


def _stop(manager: Manager) -> None:
    """It fails if the service is not loaded, which is as good."""
    for step in manager.stopping:
        _run(step)


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, 1, "", "it is not installed")
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", "it did not answer")


def _require(done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode:
        raise MemcalError(
            f"'{' '.join(done.args)}' failed: {one_line(done.stderr).rstrip('.')}. "
            "Try from a login session, or have your own supervisor run 'memcal serve'."
        )
