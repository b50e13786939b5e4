import random
from contextlib import suppress
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.clock import DAY, HOUR
from memcal_tui.dream.curation import curate, curator
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_store
from memcal_tui.store.database import Database
from tests.dream.curation.histories import fresh_life, histories, live
from tests.support.notes import fail, rules, succeed, tell


def notes(life):
    return note_store.select(life.home.db, "status != 'withdrawn'")


def log(life):
    return [life.home.db.rows(f"SELECT * FROM {table}") for table in ("changes", "snapshots")]


@given(histories)
def test_a_second_run_changes_nothing_and_undoing_a_run_restores_the_notes(empty_database, history):
    with fresh_life(empty_database) as life:
        live(life, history)
        before, lines = notes(life), curate(life.home)
        assert curate(life.home) == []
        for line in reversed(lines):
            decisions.undo(life.home, int(line.split()[0][1:]))
        assert notes(life) == before


@given(histories, st.integers(0, 5))
def test_a_run_killed_and_repeated_makes_the_changes_of_an_unbroken_one(
    empty_database, history, survived
):
    with fresh_life(empty_database) as unbroken, fresh_life(empty_database) as broken:
        live(unbroken, history)
        live(broken, history)
        curate(unbroken.home)
        dying = patch.object(Database, "give_way", side_effect=[None] * survived + [SystemExit])
        with dying, patch.object(curator, "_ITEMS_A_TRANSACTION", 1), suppress(SystemExit):
            curate(broken.home)
        curate(broken.home)
        assert log(broken) == log(unbroken)


def test_ninety_nights_stay_bounded_and_a_warning_comes_and_goes(life):
    chance, active, sizes, warned = random.Random(6), [], [], []
    streets = dict.fromkeys(("Jordan", "Sam", "Mia", "Beth", "Omar", "Lena"), 1)
    for night in range(90):
        for person in chance.sample(sorted(streets), 3):
            streets[person] += chance.random() < 0.15
            spelling = chance.choice(["Birch Road", "birch rd", "Birch Rd."])
            tell(life, f"{streets[person]} {spelling}", person)
        fail(life, f"run {night}", kind="source_failure", subject=f"feed {night}")
        if night in (20, 22, 23):
            fail(life, f"conversation {night}")
        if night == 40:
            succeed(life)
        life.clock.advance(DAY - HOUR)
        rules(life)
        text = life.brief(query=f"Where do {', '.join(streets)} live?")
        active.append(life.home.db.value("SELECT count(*) FROM notes WHERE status = 'active'"))
        sizes.append(len(text))
        warned += [night] * ("an answer gave a plan's old details" in text)
    assert life.home.db.value("SELECT count(*) FROM notes") > 180
    assert max(active) <= 25 and max(sizes) <= 1500
    assert warned == list(range(23, 40))
