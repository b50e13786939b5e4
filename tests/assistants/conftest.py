import socket
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.life import ZONE, Life


@pytest.fixture(autouse=True)
def user(monkeypatch, tmp_path):
    """A scratch home folder, so that no test can reach a real host's settings."""
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "HERMES_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MEMCAL_DEADLINE_SECONDS", "120")
    return folder


@pytest.fixture
def today(home_path):
    """A life on the real date, for other processes: poker, E1, is in two days at 14 Alder St."""
    now = datetime.now(ZoneInfo(ZONE)).replace(microsecond=0) - timedelta(minutes=1)
    life = Life(home_path, now.isoformat())
    start = (now + timedelta(days=2)).replace(hour=20, minute=0, second=0)
    life.plan(start=start.isoformat(), at=(now - timedelta(days=1)).isoformat())
    with closing(life.home):
        yield life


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
