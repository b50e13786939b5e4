import os
import shutil
import tempfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, settings

from memcal_tui.home import Home
from tests.support.dreaming import Nights
from tests.support.life import ZONE, Life
from tests.support.model_server import ModelServer

# Many tests start the command, which would otherwise be compiled each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _away_from_the_real_home(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMCAL_HOME", str(tmp_path / "default-home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv("MEMCAL_COLLECT_INTERVAL_MINUTES", raising=False)
    for name in [
        name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE"))
    ]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("empty"))
    home.db.value("SELECT 1")
    home.close()
    return home.database_path


@pytest.fixture
def home_path(empty_database):
    """A migrated home whose path is short enough for a socket."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        shutil.copy(empty_database, folder)
        yield Path(folder)


@pytest.fixture
def life(home_path):
    life = Life(home_path)
    yield life
    life.home.close()


@pytest.fixture
def server():
    """A stand-in model. A file that tests another kind of server has its own."""
    with ModelServer() as server:
        yield server


@pytest.fixture
def nights(life, server):
    return Nights(life, server)


@pytest.fixture
def today(home_path):
    """A life on the real date, for other processes: poker, E1, is in two days at 14 Alder St."""
    now = datetime.now(ZoneInfo(ZONE)).replace(microsecond=0) - timedelta(minutes=1)
    life = Life(home_path, now.isoformat())
    start = (now + timedelta(days=2)).replace(hour=20, minute=0, second=0)
    life.plan(start=start.isoformat(), at=(now - timedelta(days=1)).isoformat())
    with closing(life.home):
        yield life
