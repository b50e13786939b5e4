import subprocess
import sys

import pytest
from typer.testing import CliRunner

from memcal_tui.cli.parser import build
from memcal_tui.errors import Refusal
from tests.support.notes import fact, last_change, note, rules, values


@pytest.fixture
def run(life, monkeypatch):
    monkeypatch.setenv("MEMCAL_HOME", str(life.home.path))
    app = build(["note"])
    return lambda *words, **more: (
        CliRunner().invoke(app, ["note", *words], catch_exceptions=False, **more).output
    )


def test_the_owner_adds_finds_and_restricts(run, life):
    assert "No notes yet" in run("list")
    assert "Noted as N1" in run("add", "Sam", "address", "[bold]9 Birch Road")
    assert "N2, restricted" in run("add", "me", "door code", "-", "--restricted", input="4412\n")
    assert "Already noted as N1" in run("add", "Sam", "address", "[bold]9 Birch Road")
    assert "Sam, address: [bold]9 Birch Road" in run("search", "birch")
    assert "4412" in run("list", "--restricted") and "Birch" not in run("list", "--restricted")
    assert "Restricted N1" in run("restrict", "N1") and values(life) == []
    assert "Unrestricted N2" in run("unrestrict", "n2") and values(life) == ["4412"]
    with pytest.raises(Refusal, match="no note N9"):
        run("show", "N9")


def test_the_owner_settles_restores_and_forgets(run, life):
    fact(life, "9 Birch Road")
    fact(life, "19 Birch Road")
    rules(life)
    assert "disagrees with N2" in run("list")
    assert 'M1 "For the record: 9 Birch Road"' in run("show", "N1")
    run("keep", "N1")
    assert values(life) == ["9 Birch Road"] and not note(life, 1).disputed
    assert "superseded" in run("list", "--all") and "superseded" not in run("list")
    run("restore", "N2")
    run("forget", "N1")
    assert values(life) == ["19 Birch Road"]


def test_an_undo_in_a_fresh_process_snapshots_the_note(life):
    fact(life, "9 Birch Road")
    script = """import sys
from memcal_tui.home import Home
from memcal_tui.memory.items.decisions import undo
undo(Home(sys.argv[1]), 1)"""
    subprocess.run([sys.executable, "-c", script, life.home.path], check=True)
    last = "SELECT subject, state FROM snapshots WHERE change_id = ?"
    assert life.home.db.rows(last, [last_change(life)]) == [("N1", None)]
