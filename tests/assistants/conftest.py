import socket
from contextlib import contextmanager

import pytest

_FOLDER_VARIABLES = """CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME HERMES_HOME OPENCLAW_HOME
OPENCLAW_STATE_DIR""".split()


@pytest.fixture(autouse=True)
def user(monkeypatch, tmp_path):
    """A scratch home folder, so that no test can reach a real host's settings."""
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in _FOLDER_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MEMCAL_DEADLINE_SECONDS", "120")
    return folder


@pytest.fixture
def hung_engine():
    """Takes connections on a home's socket, and never answers."""

    @contextmanager
    def hung(home):
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(home / "memcal.sock"))
            listener.listen()
            yield
        (home / "memcal.sock").unlink()

    return hung
