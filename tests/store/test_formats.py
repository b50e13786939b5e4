import json
import os
import pkgutil
import shutil
import subprocess
import sys
import tarfile
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from memcal_tui.api.owner import backups, dreaming
from memcal_tui.memory.items import decisions
from memcal_tui.store import database, migrate, orm, tables
from tests.store.make_home import HOMES, contents
from tests.support.dreaming import sound_journal
from tests.support.integrity import assert_whole
from tests.support.life import Life


def holds_all_of(now, stored):
    """A later version may say more, but nothing less or else."""
    if isinstance(stored, dict):
        return all(holds_all_of(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds_all_of, now, stored))
    return now == stored


def test_the_migrations_make_the_tables_that_the_code_declares(life):
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    options = {
        "include_name": lambda name, *_: "message_words" not in (name or ""),
    }
    with orm.engine(life.home.db).connect() as connection:
        assert (
            compare_metadata(
                MigrationContext.configure(connection, opts=options), SQLModel.metadata
            )
            == []
        )
    assert life.home.db.column("SELECT version_num FROM alembic_version") == [str(database.FORMAT)]


@pytest.mark.parametrize("number", range(1, database.FORMAT + 1))
def test_a_stored_home_of_every_format_opens_whole_and_goes_on(tmp_path, number):
    with tarfile.open(HOMES / f"format-{number}.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    life = Life(tmp_path)
    assert holds_all_of(contents(life), json.loads((HOMES / f"format-{number}.json").read_text()))
    assert_whole(life.home)
    flagged = life.event("E1")["new"]
    life.say("one more thing", id="later")
    assert life.event("E1")["new"] == flagged + 1
    assert dreaming.dream(life.home).error is None
    assert sound_journal(life.home)


def test_a_backup_of_format_1_is_restored_whole_and_its_changes_can_be_undone(life):
    backups.restore(life.home, HOMES / "format-1-backup.zip")
    assert holds_all_of(contents(life), json.loads((HOMES / "format-1-backup.json").read_text()))
    assert_whole(life.home)
    assert "4711" not in life.brief(query="the safe code")
    assert (life.event("E5")["id"], life.event("E4")["location"]) == ("E4", "Pine Ridge")
    decisions.undo(life.home, 15)
    assert (life.event("E5")["title"], life.event("E5")["new"]) == ("Walk", 0)
    assert life.event("E4")["location"] is None
    assert dreaming.dream(life.home).error is None
    assert sound_journal(life.home)


KILLED_MIGRATIONS = """
import os, shutil, signal, sys
from pathlib import Path
from memcal_tui.store import database, migrate

stored, every = Path(sys.argv[1]), int(sys.argv[2])
for last in range(1, 100_000, every):
    home = shutil.copytree(stored, stored.with_name(f"killed-{last}"))
    if os.fork() == 0:
        db, left = database.Database(home / "memcal-tui.db"), iter(range(last))
        db.connection.set_trace_callback(
            lambda _: next(left, None) is None and os.kill(os.getpid(), signal.SIGKILL)
        )
        migrate.upgrade(db)
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


def test_a_migration_killed_at_any_statement_loses_nothing(tmp_path):
    with tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path / "stored", filter="data")
    every = os.environ.get("MEMCAL_TEST_KILL_EVERY", "17")
    subprocess.run(
        [sys.executable, "-c", KILLED_MIGRATIONS, tmp_path / "stored", every], check=True
    )
    homes = list(tmp_path.glob("killed-*"))
    assert len(homes) > 5
    for home in homes:
        life = Life(home)
        assert holds_all_of(contents(life), json.loads((HOMES / "format-1.json").read_text()))
        assert_whole(life.home)
        life.home.close()


@pytest.fixture
def next_format(life, tmp_path, monkeypatch):
    """Adds a migration with the given body, and reopens the home."""

    def add(body):
        scripts = shutil.copytree(migrate.SCRIPTS, tmp_path / "scripts")
        header = f'from alembic import op\nrevision = "next"\ndown_revision = "{database.FORMAT}"\n'
        (scripts / "versions" / "next.py").write_text(f"{header}def upgrade():\n    {body}\n")
        monkeypatch.setattr(migrate, "SCRIPTS", scripts)
        monkeypatch.setattr(database, "FORMAT", database.FORMAT + 1)
        life.home.close()

    life.plan()
    return add


def test_a_migration_first_saves_a_copy_that_can_be_restored(life, next_format):
    next_format("op.execute('CREATE TABLE added (id)')")
    assert "E1 Poker" in life.brief()
    (saved,) = (life.home.path / "backups").glob("before-format-*.db")
    life.say("later")
    backups.restore(life.home, saved)
    assert (life.event("E1")["new"], life.home.db.rows("SELECT * FROM added")) == (0, [])


def test_a_migration_that_fails_changes_nothing(life, next_format, monkeypatch):
    next_format("op.execute('DROP TABLE links'); 1 / 0")
    with pytest.raises(ZeroDivisionError):
        life.brief()
    monkeypatch.undo()
    assert life.home.db.value("SELECT count(*) FROM links") == 1
