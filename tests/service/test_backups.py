import zipfile

import pytest

from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.service import backups
from tests.support.life import NEW_PLAN, SUNDAY, Life, engine_on
from tests.support.wire import Client


def test_backup_and_restore_beside_a_running_engine(life):
    life.plan()
    with engine_on(life.home), Client(life.home.path) as client:
        before = client.call("brief")["text"]
        saved = backups.backup(life.home)
        life.correct("E1", life.say(NEW_PLAN), start=SUNDAY)
        life.plan("Dinner", SUNDAY, "Sunday", "dinner")
        assert "Dinner" in client.call("brief")["text"]
        another_process = Home(life.home.path, life.clock)
        replaced = backups.restore(another_process, saved)
        assert client.call("brief")["text"] == before
        assert life.plan("Hike", SUNDAY, "Sunday", "hike") == "E3"
        backups.restore(another_process, replaced)
        assert "Dinner" in client.call("brief")["text"]


def test_a_backup_sets_up_a_new_home(life, tmp_path):
    life.plan()
    new = Life(tmp_path / "new")
    backups.restore(new.home, backups.backup(life.home))
    assert new.brief() == life.brief()


def test_a_damaged_database_is_kept_aside_and_replaced(life):
    life.plan()
    saved = backups.backup(life.home)
    life.home.close()
    life.home.database_path.write_bytes(b"ruined" * 1000)
    assert backups.restore(life.home, saved).read_bytes().startswith(b"ruined")
    assert "E1 Poker" in life.brief()


@pytest.mark.parametrize("kind", ["text", "empty", "other zip", "cut short"])
def test_what_is_not_a_backup_replaces_nothing(life, tmp_path, kind):
    life.plan()
    bad = tmp_path / "bad.zip"
    whole = backups.backup(life.home).read_bytes()
    bad.write_bytes({"text": b"hello" * 100, "cut short": whole[:2000]}.get(kind, b""))
    if kind == "other zip":
        with zipfile.ZipFile(bad, "w") as archive:
            archive.writestr("notes.txt", "hello")
    with pytest.raises(MemcalError, match="not a whole memcal backup"):
        backups.restore(life.home, bad)
    assert "E1 Poker" in life.brief()
