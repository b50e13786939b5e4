"""The real assistant programs: installed from npm at pinned versions, and run in isolation.

Each gets a scratch home, an empty environment, a dummy key and a network with only loopback.
`python -m tests.support.programs` installs the three command-line programs ahead of the tests.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import threading
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import pytest

from tests.support import loopback_only
from tests.support.scripted_model import ModelHandler, ScriptedModel
from tests.support.servers import eventually, npm_package

PACKAGES = {
    "claude-code": ("@anthropic-ai/claude-code", "2.1.358", "claude"),
    "codex": ("@openai/codex", "0.177.4", "codex"),
    "gemini": ("@google/gemini-cli", "0.72.0", "gemini"),
    "openclaw": ("openclaw", "2026.9.6", "openclaw"),
}
COMMAND_LINE_HOSTS = ("claude-code", "codex", "gemini")
PORT = 8080
"""Always free, since each run has a network of its own."""
MODEL_URL = f"http://127.0.0.1:{PORT}"
CODEX_PROVIDER = {
    "name": "mock",
    "base_url": f"{MODEL_URL}/v1",
    "env_key": "MOCK_KEY",
    "wire_api": "responses",
}
_NEW_NETWORK = ["unshare", "--map-root-user", "--net"]
_TERMINAL_REPLIES = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}
"""Where the cursor is, and what kind of terminal this is."""
_VARIABLES = {
    "claude-code": {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": MODEL_URL,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    },
    "codex": {"MOCK_KEY": "dummy"},
    "gemini": {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": MODEL_URL,
    },
    "openclaw": {},
}


def installed(host):
    """The program's executable. Skips the test where there is no npm."""
    package, version, name = PACKAGES[host]
    root = npm_package(package, version)
    if host == "claude-code":
        # Its install script would only link this file, from the package for this platform.
        return next(root.glob(f"node_modules/{package}-*/claude"))
    return root / "node_modules/.bin" / name


@cache
def _can_isolate():
    return shutil.which("unshare") and not subprocess.call([*_NEW_NETWORK, "true"])


class Program:
    """One host in a scratch world, whose only model is `model`. Use it in a `with` block.

    `run` starts any command there, `memcal` included. The host's program is first on its PATH.
    """

    def __init__(self, host, memcal_home):
        executable = installed(host)
        if not _can_isolate():
            pytest.skip("the real assistant programs need a network of their own (Linux's unshare)")
        self.host, self.name, self.model = host, PACKAGES[host][2], ScriptedModel()
        self.handler = ModelHandler
        self.root = Path(tempfile.mkdtemp(dir="/tmp"))
        self.user, self.project = self.root / "user", self.root / "user/project"
        self.bin = self.root / "bin"
        for folder in (self.project, self.bin, self.root / "tmp"):
            folder.mkdir(parents=True)
        (self.bin / self.name).symlink_to(executable)
        (self.bin / "node").symlink_to(shutil.which("node"))
        (self.bin / "memcal").symlink_to(Path(sys.executable).with_name("memcal"))
        self.environment = _VARIABLES[host] | {
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "HOME": str(self.user),
            "TMPDIR": str(self.root / "tmp"),
            "LANG": "C.UTF-8",
            "TZ": "America/New_York",
            "MEMCAL_HOME": str(memcal_home),
            "MEMCAL_DEADLINE_SECONDS": "120",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        for name, text in _settings(host, str(self.project)).items():
            (self.user / name).parent.mkdir(exist_ok=True)
            (self.user / name).write_text(text)
        self._door = socket.create_server(str(self.root / "door"), family=socket.AF_UNIX)
        self._listeners = [self._door]

    def __enter__(self):
        _accept_in_background(self._door, self._take_listener)
        return self

    def __exit__(self, *_):
        for listener in self._listeners:
            with listener, suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
        shutil.rmtree(self.root, ignore_errors=True)

    def isolated(self, *command):
        """The command, wrapped so that it runs in a network that holds only the model."""
        inside = [sys.executable, "-I", loopback_only.__file__, self.root / "door", PORT]
        return [shutil.which(_NEW_NETWORK[0]), *map(str, [*_NEW_NETWORK[1:], *inside, *command])]

    def run(self, *command, input=None, env=None, timeout=240):
        """Runs it in the project to its end. In `env`, None takes a variable away."""
        variables = self.environment | (env or {})
        ended = subprocess.run(
            self.isolated(*command),
            env={name: value for name, value in variables.items() if value is not None},
            cwd=self.project,
            capture_output=True,
            text=True,
            timeout=timeout,
            **({"stdin": subprocess.DEVNULL} if input is None else {"input": input}),
        )
        if self.model.errors:
            raise self.model.errors[0]
        return ended

    @contextmanager
    def in_terminal(self, *command, keys=()):
        """Runs it on a terminal until the block ends. Yields what it has drawn so far.

        `keys` are pairs: what to wait for on the screen, and what to type then.
        """
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (30, 120))
        process = subprocess.Popen(
            self.isolated("setsid", "--ctty", *command),
            env=self.environment | {"TERM": "xterm-256color"},
            cwd=self.project,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)
        drawn = bytearray()

        def act_as_terminal():
            with suppress(OSError), open(ours, "r+b", buffering=0) as terminal:
                while more := terminal.read(65536):
                    drawn.extend(more)
                    for query, reply in _TERMINAL_REPLIES.items():
                        terminal.write(reply * more.count(query))

        threading.Thread(target=act_as_terminal, daemon=True).start()
        try:
            for awaited, typed in keys:
                eventually(lambda awaited=awaited: awaited.encode() in drawn, 60)
                os.write(ours, typed.encode())
            yield drawn
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _take_listener(self, connection, _):
        listener = socket.socket(fileno=socket.recv_fds(connection, 1, 1)[1][0])
        os.set_inheritable(listener.fileno(), False)
        self._listeners.append(listener)
        _accept_in_background(listener, lambda *client: self.handler(*client, self.model))


def _accept_in_background(listener, serve):
    def serve_one(connection, address):
        with connection, suppress(ConnectionError):
            serve(connection, address)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=serve_one, args=listener.accept(), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def _settings(host, project):
    """By path in the user's home: the scripted model, a trusted project, and no first-run steps."""
    if host == "codex":
        provider = "".join(f'{key} = "{value}"\n' for key, value in CODEX_PROVIDER.items())
        return {
            ".codex/config.toml": 'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeatures.daemon_auto_start = false\n"
            f'[model_providers.mock]\n{provider}[projects."{project}"]\ntrust_level = "trusted"\n'
        }
    model = {"id": "stub", "name": "stub", "contextWindow": 200_000, "maxTokens": 4000}
    provider = {"baseUrl": f"{MODEL_URL}/v1", "apiKey": "dummy", "api": "openai-completions"}
    files = {
        "claude-code": {
            ".claude.json": {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": ["dummy"]},
                "projects": {project: {"hasTrustDialogAccepted": True}},
            }
        },
        "gemini": {
            ".gemini/trustedFolders.json": {project: "TRUST_FOLDER"},
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "model": {"name": "gemini-2.5-pro"},
            },
        },
        "openclaw": {
            ".openclaw/openclaw.json": {
                "update": {"checkOnStart": False},
                "models": {"providers": {"mock": provider | {"models": [model]}}},
                "agents": {"defaults": {"model": {"primary": "mock/stub"}}},
            }
        },
    }
    return {name: json.dumps(settings) for name, settings in files[host].items()}


if __name__ == "__main__":
    for host in COMMAND_LINE_HOSTS:
        print(installed(host))
