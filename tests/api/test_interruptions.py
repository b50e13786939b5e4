"""Real signals, sent at chosen steps of a purge, backup, export or migration."""

import signal
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest

from memcal_tui.api.owner import backups, privacy
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive.privacy import erase
from memcal_tui.errors import MemcalError
from memcal_tui.store import database
from memcal_tui.store.driver import sqlite3
from tests.store.make_home import HOMES
from tests.support.integrity import assert_whole
from tests.support.mailing import files_with
from tests.support.wire import environment, memcal

_STOPPED_AT = """
import os, sys
from pkgutil import resolve_name
from memcal_tui.cli.run import run
signal, owner, name, nameless, *arguments = sys.argv[1:]
if not nameless:
    vars(os).pop("O_TMPFILE", None)
setattr(resolve_name(owner), name, lambda *_, **__: os.kill(os.getpid(), int(signal)))
run(arguments)
"""


def stop(home_path, sent, owner, name, *arguments, nameless=True):
    """Runs the command, which signals itself on reaching that function."""
    command = [sys.executable, "-c", _STOPPED_AT, f"{sent:d}", owner, name, "y" * nameless]
    ended = subprocess.run([*command, *arguments], env=environment(home_path), capture_output=True)
    assert ended.returncode in (-sent, 128 + sent), ended.stderr


@pytest.mark.parametrize("finisher", ["retry", "next pass"])
@pytest.mark.parametrize(
    ("owner", "name"),
    [
        ("memcal_tui.archive.privacy.erase", "rewrite"),
        ("memcal_tui.store.database:Database", "empty_log"),
    ],
)
def test_a_killed_purge_is_finished_later(life, owner, name, finisher):
    life.say("zanzibar " * 2000, sender="Sam")
    life.home.db.checkpoint()
    stop(life.home.path, signal.SIGKILL, owner, name, "purge", "Sam", "--yes")
    assert files_with("zanzibar", life.home.path)
    if finisher == "retry":
        assert "interrupted" in memcal(life.home.path, "purge", "Sam", "--yes").stdout
    else:
        after_ingest(life.home)
    assert files_with("zanzibar", life.home.path) == []
    assert_whole(life.home)


def test_a_purge_that_cannot_be_finished_does_not_stop_collecting(life, monkeypatch):
    def no_room(_):
        raise sqlite3.OperationalError("database or disk is full")

    life.plan()
    secret = int(life.say("zanzibar", "dm")[1:])
    monkeypatch.setattr(erase, "rewrite", no_room)
    with pytest.raises(sqlite3.OperationalError):
        privacy.purge(life.home, [secret])
    life.say("Cancelled, sorry")
    assert life.event("E1")["new"] == 1
    monkeypatch.undo()
    after_ingest(life.home)
    assert files_with("zanzibar", life.home.path) == []


def test_a_purge_that_a_reader_holds_up_says_so(life, monkeypatch):
    if life.home.db.value("PRAGMA journal_mode") != "wal":
        pytest.skip("Only a write-ahead log keeps old pages for a reader.")
    life.say("zanzibar", sender="Sam")
    monkeypatch.setattr(database, "WAIT_SECONDS", 0)
    with closing(database.Database(life.home.database_path)) as reader, reader.reading():
        reader.rows("SELECT * FROM messages")
        with pytest.raises(MemcalError, match="run this purge again"):
            privacy.purge(life.home, [1])
    privacy.purge(life.home, [])
    assert files_with("zanzibar", life.home.path) == []


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("nameless", [sys.platform == "linux", False])
def test_a_stopped_backup_leaves_no_copy(life, tmp_path, sent, nameless):
    life.say("zanzibar")
    (out := tmp_path / "out").mkdir()
    stop(life.home.path, sent, "zipfile:ZipFile", "write", "backup", out, nameless=nameless)
    assert files_with("zanzibar", life.home.path / "backups") == []
    if sent == signal.SIGKILL and not nameless:
        assert backups.known_backups(life.home, 0) == []
    assert list(out.iterdir()) == []


def test_what_a_killed_restore_unpacked_is_removed_by_a_purge(life):
    life.say("zanzibar")
    saved = backups.backup(life.home)
    step = "memcal_tui.api.owner.restoring", "carry_over"
    stop(life.home.path, signal.SIGKILL, *step, "restore", saved, "--yes")
    privacy.purge(life.home, [1])
    assert files_with("zanzibar", life.home.path, but=[saved]) == []


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_migration_leaves_no_half_copy(tmp_path, sent):
    with tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    stop(tmp_path, sent, "shutil", "copyfileobj", "brief")
    assert list((tmp_path / "backups").glob("*.db")) == []
    assert memcal(tmp_path, "brief").returncode == 0
    assert [path.suffix for path in (tmp_path / "backups").iterdir()] == [".db"]


def test_a_stopped_or_failed_export_leaves_no_file(life, tmp_path):
    life.plan()
    (out := tmp_path / "out").mkdir()
    step = "memcal_tui.api.owner.exporting", "_message_lines"
    stop(life.home.path, signal.SIGTERM, *step, "export", out / "all.jsonl", nameless=False)
    life.home.db.run("UPDATE messages SET sent_at = 1e30")
    assert memcal(life.home.path, "export", out / "all.jsonl").returncode == 1
    assert list(out.iterdir()) == []
