"""Mine, synthesise and supersede."""

from pathlib import Path
from typing import get_args

import pytest

from memcal_tui.archive import incidents
from memcal_tui.clock import DAY
from memcal_tui.dream.curation import curate
from memcal_tui.errors import Refusal
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions
from tests.support.notes import fail, last_change, note, rules, succeed


def warned(life):
    return "Standing warning" in life.brief()


@pytest.mark.parametrize("kind", get_args(incidents.Kind))
def test_every_kind_of_failure_becomes_one_caution(life, kind):
    fail(life, "a", kind=kind)
    assert curate(life.home) == [f"C1 mine: {kind} (I1)"]
    fail(life, "a", kind=kind)
    assert rules(life) == ["mine"]
    assert [(n["kind"], n["records"]) for n in life.call("notes")["notes"]] == [("caution", 2)]


@pytest.mark.parametrize(("occasions", "pattern"), [("ab", False), ("aaaaa", False), ("aab", True)])
def test_a_pattern_takes_three_records_from_two_conversations(life, occasions, pattern):
    for occasion in occasions:
        fail(life, occasion)
        rules(life)
    assert warned(life) == pattern


def test_signatures_are_counted_apart(life):
    fail(life, "a", "b", kind="source_failure", subject="mail")
    fail(life, "c", kind="source_failure", subject="chat")
    assert rules(life) == ["mine", "mine"]


def test_real_refusals_are_mined(life):
    for _ in range(3):
        life.clock.advance(DAY)
        with pytest.raises(Refusal):
            life.call("remember", subject="a", attribute="b", value="c", evidence=[])
    assert rules(life) == ["mine", "synthesise"] and "a write was refused" in life.brief()


def test_a_success_retires_it_and_only_later_failures_raise_it_again(life):
    fail(life, *"aab")
    rules(life)
    succeed(life, subject="another")
    assert rules(life) == []
    succeed(life)
    assert rules(life) == ["supersede"] and not warned(life)
    fail(life, *"cd")
    assert rules(life) == ["mine"] and not warned(life)
    fail(life, "d")
    assert rules(life) == ["mine", "synthesise"] and note(life, 1).records == 3


def test_a_success_between_failures_of_one_day_answers_those_before_it(life):
    fail(life, *"aab")
    rules(life)
    succeed(life)
    fail(life, "c")
    assert rules(life) == ["mine", "supersede"]
    assert (note(life, 1).kind, note(life, 1).records) == ("caution", 1)


def test_merging_keeps_the_counts(life):
    fail(life, *"aa")
    rules(life)
    note_actions.restrict(life.home, 1)
    fail(life, "b")
    assert rules(life) == ["mine"] and note(life, 2).records == 1
    note_actions.unrestrict(life.home, 1)
    assert rules(life) == ["merge", "synthesise"]
    assert (note(life, 1).records, note(life, 1).occasions) == (3, 2)


def test_a_caution_fades_in_ten_days(life):
    fail(life, "a")
    life.clock.advance(9 * DAY)
    assert rules(life) == ["mine"]
    life.clock.advance(2 * DAY)
    assert rules(life) == ["archive"]


def test_each_step_stays_undone(life):
    fail(life, *"aab")
    rules(life)
    decisions.undo(life.home, last_change(life))
    fail(life, "c")
    assert rules(life) == ["mine"] and not warned(life)
    succeed(life)
    assert rules(life) == ["supersede"]
    decisions.undo(life.home, last_change(life))
    assert rules(life) == [] and note(life, 1).status == "active"
    fail(life, "a", subject="other")
    rules(life)
    decisions.undo(life.home, last_change(life))
    assert rules(life) == [] and note(life, 2).status == "withdrawn"


def missed(life, *sessions):
    with (life.home.path / "failed-prefetches").open("a") as file:
        for session in sessions:
            life.clock.advance(60)
            file.write(f"{life.clock.now():.0f}\tcodex\t{session}\n")


def turn(life):
    life.clock.advance(60)
    life.call("prefetch", session="s", turn=int(life.clock.now()), text="hello")


def test_failed_prefetches_are_mined_and_a_later_turn_retires_them(life):
    turn(life)
    (life.home.path / "failed-prefetches").write_bytes(b"\xff\nnan\tx\ty\n1e99\tx\ty\n12\thalf\n")
    missed(life, *"aab")
    assert rules(life) == ["mine", "synthesise"] and "a turn got no brief" in life.brief()
    turn(life)
    missed(life, "c")
    assert rules(life) == ["mine", "supersede"] and note(life, 1).records == 1
    turn(life)
    assert rules(life) == ["supersede"]
    assert not list(life.home.path.glob("failed-prefetches*"))


def test_a_kill_before_the_list_is_removed_counts_nothing_twice(life, monkeypatch):
    missed(life, *"ab")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "unlink", lambda _: 1 / 0)
        curate(life.home)
    missed(life, "c")
    rules(life)
    assert note(life, 1).records == 3


@pytest.mark.parametrize("undone", [False, True])
def test_a_rejection_is_a_failure_only_while_it_stands(life, undone):
    poker = life.plan()
    moved = life.say("Poker has moved to 9 Birch Road")
    change = life.correct(poker, moved, location="9 Birch Road")["change"]
    rejection = decisions.reject(life.home, int(change[1:]))
    if undone:
        decisions.undo(life.home, rejection)
    assert rules(life) == ([] if undone else ["mine"])
