import json
import resource
import signal

import pytest

from memcal_tui.api.collector import Collector
from memcal_tui.archive.coverage import coverage
from memcal_tui.errors import SourceError
from memcal_tui.store import database
from memcal_tui.store.driver import journal_mode
from tests.support.integrity import assert_whole
from tests.support.life import Life
from tests.support.wire import memcal


def chat(path, count):
    line = {
        "thread": "t",
        "sender": "Ada",
        "sent_at": "2027-03-04T11:00:00Z",
        "text": "word " * 100,
    }
    path.write_text("".join(json.dumps(line | {"id": n}) + "\n" for n in range(count)))
    return path


def fails_plainly(done, says):
    return done.returncode == 1 and says in done.stderr and "Traceback" not in done.stderr


def test_a_full_disk_fails_a_pass_and_the_next_one_loses_nothing(life):
    life.deliver()
    through = coverage(life.home)[0].checked_through
    chat(life.home.path / "chat" / "a.jsonl", 3000)
    collector = Collector(life.home, life.home.config.sources["chat"])
    life.clock.advance(60)
    life.home.db.run("PRAGMA max_page_count = 400")
    with pytest.raises(SourceError, match="disk has free space"):
        collector.collect()
    assert (coverage(life.home)[0].state, coverage(life.home)[0].checked_through) == (
        "failed",
        through,
    )
    life.home.db.run("PRAGMA max_page_count = 100000")
    collector.collect()
    collector.close()
    assert life.call("brief")["unreviewed"] == 3000
    assert_whole(life.home)


def test_an_import_that_cannot_write_says_so_and_can_be_repeated(life, tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    path = chat(tmp_path / "a.jsonl", 8000)
    assert fails_plainly(
        memcal(life.home.path, "import", path, preexec_fn=small_disk), "free space"
    )
    assert memcal(life.home.path, "import", path).returncode == 0
    assert life.call("search")["omitted"] == 8000 - 20
    assert_whole(life.home)


def test_a_database_from_a_newer_version_is_refused_untouched(life):
    life.home.db.run(f"PRAGMA user_version = {database.FORMAT + 1}")
    life.home.close()
    before = life.home.database_path.read_bytes()
    for command in ("brief", "serve"):
        assert fails_plainly(memcal(life.home.path, command), "Upgrade memcal-tui")
    assert life.home.database_path.read_bytes() == before


def test_a_damaged_database_names_the_remedy(home_path):
    (home_path / "memcal-tui.db").write_bytes(b"ruined" * 1000)
    assert fails_plainly(memcal(home_path, "brief"), "memcal restore")


@pytest.mark.parametrize(
    ("config", "says"),
    [
        (b"[sources.mail", "config.toml"),
        (b"\xff\xfe", "config.toml"),
        (b"[sources.mail]\nport = 1", "`kind`"),
        (b"sources = 3", "[sources]"),
    ],
)
def test_a_damaged_config_gives_no_brief_at_all(home_path, config, says):
    (home_path / "config.toml").write_bytes(config)
    done = memcal(home_path, "brief")
    assert fails_plainly(done, says)
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("name", "value"), [("TZ", "Mars/Olympus"), ("MEMCAL_COLLECT_INTERVAL_MINUTES", "soon")]
)
def test_a_bad_setting_is_named(life, name, value):
    life.clock.set("2020-01-01T00:00")
    life.deliver()
    assert fails_plainly(memcal(life.home.path, "brief", env={name: value}), name)


def test_sqlite_builds_with_the_wal_fault_get_a_rollback_journal(tmp_path, monkeypatch):
    versions = [(3, 40, 1), (3, 44, 6), (3, 51, 2), (3, 51, 3)]
    assert [journal_mode(version) for version in versions] == ["delete", "wal", "delete", "wal"]
    for module in ("opening", "migrate"):
        monkeypatch.setattr(f"memcal_tui.store.{module}.journal_mode", lambda: "delete")
    life = Life(tmp_path)
    life.plan()
    life.say("hm")
    assert life.home.db.value("PRAGMA journal_mode") == "delete"
    assert "New activity" in life.brief()
