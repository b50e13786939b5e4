"""What format 1 filed with its own stemmer still matches, merges and is found."""

import sqlite3
import tarfile
from contextlib import closing

import pytest

from memcal_tui.memory.items.named_items import items_named_in
from tests.store.make_home import HOMES
from tests.support.life import Life
from tests.support.notes import rules, typed, values


@pytest.fixture
def upgraded(tmp_path):
    with tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    life = Life(tmp_path)
    with closing(sqlite3.connect(life.home.database_path)) as old, old:
        old.execute(
            "UPDATE events SET plan = json_set(plan, '$.title', 'The Classes') WHERE id = 1"
        )
        old.execute("UPDATE title_words SET word = 'classes' WHERE word = 'poker'")
    return life


def test_an_old_title_is_named_by_its_stems(upgraded):
    db, now = upgraded.home.db, upgraded.clock.now()
    assert items_named_in(db, now, "when is my class?") == [1]
    assert items_named_in(db, now, "when is the build?") == []


def test_an_old_note_is_found_and_merges_with_a_new_one(upgraded):
    assert values(upgraded, query="allergies") == ["peanuts"]
    assert "peanuts" in upgraded.brief(query="any allergies?")
    assert "4711" not in upgraded.brief(query="the safe code")
    typed(upgraded, "peanut", "Sam", "allergic to")
    assert "merge" in rules(upgraded)
    assert values(upgraded, query="Sam") == ["peanuts"]


def test_an_old_flag_warns_in_full_until_the_gate_has_read_it(upgraded):
    flagged = upgraded.event("E1")
    assert flagged["leads"] >= flagged["new"] > 0
    assert "no lead" not in upgraded.brief()
