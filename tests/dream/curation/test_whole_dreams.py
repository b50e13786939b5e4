"""Notes through whole dreams, with a stand-in model and the real journal."""

from itertools import pairwise

import pytest
from hypothesis import given, settings

from memcal_tui import journal
from memcal_tui.api.owner import dreaming
from memcal_tui.cli.parser import build
from memcal_tui.clock import DAY, HOUR
from memcal_tui.dream.curation import curate
from memcal_tui.memory.notes import note_actions
from tests.dream.curation.histories import fresh_life, histories, live
from tests.support.dreaming import git
from tests.support.life import NEW_PLAN
from tests.support.model_server import ModelServer
from tests.support.notes import fact, fail, tell, typed

SECRET = "77 Quokka Mews"


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server, pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPENAI_API_KEY", raising=False)
        server.on(
            "9 Birch Road", "fact", subject="Jordan", attribute="address", value="9 Birch Road"
        )
        yield server


def dream(life):
    run = dreaming.dream(life.home)
    assert run.error is None


def restricted_rows(life):
    restricted = "SELECT id FROM notes WHERE restricted"
    tables = {"notes": "id", "note_evidence": "note_id", "note_words": "note_id"}
    return [
        life.home.db.rows(f"SELECT * FROM {table} WHERE {column} IN ({restricted})")
        for table, column in tables.items()
    ]


def shown_to_an_assistant(life):
    shown = [life.call("notes", archived=True), life.call("search"), life.call("activity")]
    shown += [
        life.call("search", source=name) for name in life.home.db.column("SELECT name FROM sources")
    ]
    for query in ("Jordan's address", "mews", "N1"):
        shown += [life.call(method, query=query) for method in ("brief", "notes", "search")]
    shown += [
        tell(life, value, text="5 Oak Lane", thread="z") for value in ("5 Oak Lane", "77 Mews")
    ]
    return str(shown)


@settings(max_examples=25)
@given(histories, histories)
def test_restricted_notes_are_untouched_by_any_dream_and_one_born_so_is_nowhere(
    empty_database, model, first, second
):
    model.requests.clear()
    with fresh_life(empty_database) as life:
        life.configure(model.config("openai"))
        assert typed(life, SECRET, restricted=True) == 1
        life.plan()
        life.say(NEW_PLAN)
        seen = ""
        for history in (first, second, [("wait", 400)]):
            live(life, [step for step in history if step != ("unrestrict", 1)])
            before = restricted_rows(life)
            dream(life)
            assert restricted_rows(life) == before
            seen += shown_to_an_assistant(life)
        assert model.requests
        seen += str([sent.body for sent in model.requests]) + git(life.home, "log", "--all", "-p")
        assert "quokka" not in seen.lower() and "'N1'" not in seen and "N1.json" not in seen


def test_each_change_is_one_commit_by_dreaming_that_names_its_rule(life):
    for value in ("9 Birch Road", "9 Birch Rd", "19 Birch Road"):
        fact(life, value, text=f"Xylophones aside, {value}")
    fail(life, *"aab")
    lines = curate(life.home)
    life.clock.advance(400 * DAY)
    lines += curate(life.home)
    dream(life)
    rules = git(
        life.home,
        "log",
        "--reverse",
        "--author=Dreaming",
        "--format=%(trailers:key=Rule,valueonly)",
    )
    assert list(filter(None, rules.splitlines())) == [line.split(" ", 1)[1] for line in lines]
    assert len(lines) == 6 and "Xylophones" not in git(life.home, "log", "-p")


def test_restricting_before_the_first_commit_leaves_nothing_in_the_journal(life):
    life.plan()
    dream(life)
    typed(life, SECRET)
    assert not note_actions.restrict(life.home, 1).in_earlier_commits
    dream(life)
    assert "Quokka" not in git(life.home, "log", "--all", "-p")


def test_restricting_later_removes_the_file_and_says_that_commits_hold_it(
    life, monkeypatch, capsys
):
    typed(life, SECRET)
    dream(life)
    assert list((life.home.path / "journal").rglob("N1.json"))
    monkeypatch.setenv("MEMCAL_HOME", str(life.home.path))
    build(["note"])(["note", "restrict", "N1"], standalone_mode=False)
    assert "earlier commits still hold it" in capsys.readouterr().out
    assert not list((life.home.path / "journal").rglob("N1.json"))
    note_actions.unrestrict(life.home, 1)
    assert note_actions.restrict(life.home, 1).in_earlier_commits
    journal.catch_up(life.home, rebuild=True)
    assert "Quokka" not in git(life.home, "log", "--all", "-p")


def test_graded_replies_raise_a_standing_warning_and_retire_it(life, server, nights):
    life.plan()

    def a_day(old, new, *, told):
        life.clock.advance(HOUR)
        server.correct(f"Poker is now at {new}", "E1", location=new)
        life.say(f"Poker is now at {new}")
        life.clock.advance(60)
        life.call("prefetch", session=new, turn=1, text="where is poker?")
        reply = f"Poker is at {old if told == 'old' else new}."
        life.call("turn", session=new, turn=1, role="assistant", text=reply)
        life.clock.advance(HOUR)
        nights.dream()
        return "an answer gave a plan's old details" in life.brief()

    places = ["14 Alder St", "9 Birch Road", "3 Cedar Lane", "27 Dove Way", "51 Elm Court"]
    told = ["old", "old", "old", "new"]
    warned = [a_day(*move, told=each) for move, each in zip(pairwise(places), told, strict=True)]
    assert warned == [False, False, True, False]
    rules = git(life.home, "log", "--reverse", "--format=%(trailers:key=Rule,valueonly)", "notes")
    acts = [line.partition(":")[0] for line in rules.splitlines() if line]
    assert acts == ["mine", "mine", "mine", "synthesise", "supersede"]
