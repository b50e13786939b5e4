"""Merge, contradict and archive, on both sides of each boundary."""

import pytest

from memcal_tui.clock import DAY
from memcal_tui.dream.curation import curate
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions, note_store
from tests.support.notes import fact, last_change, note, rules, typed, values

MERGE, DISAGREE, BOTH = ["merge"], ["contradict"], []


@pytest.mark.parametrize(
    ("attribute", "one", "other", "expected"),
    [
        ("address", "9 Birch Road", "9 birch rd.", MERGE),
        ("address", "9 Birch Road", "19 Birch Road", DISAGREE),
        ("address", "9 Birch Road", "9b Birch Road", DISAGREE),
        ("address", "9 Birch Road", "9 Birch Street", DISAGREE),
        ("address", "9 Birch Road", "9 Birch Road, Springfield", BOTH),
        ("address", "Café Müller", "the Cafe Muller", MERGE),
        ("seat", "a window seat", "window seats", MERGE),
        ("birthday", "March 4th", "Mar 4", MERGE),
        ("birthday", "March 4", "May 4", DISAGREE),
        ("birthday", "4/3", "3/4", DISAGREE),
        ("day off", "Mondays", "monday", MERGE),
        ("day off", "Monday", "Tuesday", DISAGREE),
        ("dentist", "Dr Jon Lee", "Dr Joan Lee", DISAGREE),
        ("dentist", "Dr Robert", "Dr Roberts", DISAGREE),
        ("dentist", "Dr. Patel", "Doctor Patel", MERGE),
        ("diet", "vegetarian", "not vegetarian", DISAGREE),
        ("diet", "doesn't eat meat", "does not eat meat", MERGE),
        ("diet", "eats meat", "never eats meat", DISAGREE),
        ("diet", "fish, no meat", "meat, no fish", DISAGREE),
        ("diet", "吃肉", "不吃肉", DISAGREE),
        ("drinks", "tea and coffee", "coffee, tea", MERGE),
        ("debt", "Sam owes Mia", "Mia owes Sam", DISAGREE),
        ("blood type", "A+", "A-", DISAGREE),
        ("rent", "$1.50", "$150", DISAGREE),
        ("rent", "$900", "€900", DISAGREE),
        ("freezer", "-18", "18", DISAGREE),
        ("phone", "555-0142", "(555) 0142", MERGE),
        ("wifi password", "Tiger7", "tiger7", DISAGREE),
        ("allergy", "peanuts", "penicillin", BOTH),
        ("allergy", "peanuts", "not peanuts", DISAGREE),
        ("likes", "jazz", "Jazz!", MERGE),
        ("mood", "🙂", "🙁", DISAGREE),
    ],
)
def test_two_values(life, attribute, one, other, expected):
    typed(life, one, attribute=attribute)
    typed(life, other, attribute=attribute)
    assert rules(life) == expected
    assert values(life) == ([one] if expected == MERGE else [other, one])
    assert len(note_store.contradictions(life.home.db)) == (expected == DISAGREE)


@pytest.mark.parametrize(
    ("one", "other"), [("Jon", "Joan"), ("Robert", "Roberts"), ("Sam", "Sam Lee")]
)
def test_notes_on_different_people_never_meet(life, one, other):
    typed(life, "9 Birch Road", one)
    typed(life, "9 Birch Road", other)
    assert rules(life) == []


def test_a_merge_keeps_all_evidence_and_is_not_redone_once_undone(life):
    fact(life, "9 Birch Road")
    fact(life, "9 Birch Rd", attribute="home address")
    assert curate(life.home) == ["C3 merge: N2 into N1 (M2, M1)"]
    assert [quote.message for quote in note_store.quotes(life.home.db, 1)] == [1, 2]
    decisions.undo(life.home, 3)
    assert note(life, 1).records == 1 and "Note N2 " in life.brief(query="Jordan")
    fact(life, "9 Birch Rd")
    assert rules(life) == [] and len(values(life)) == 2


def test_one_later_message_does_not_settle_and_two_do(life):
    fact(life, "9 Birch Road")
    fact(life, "19 Birch Road")
    assert rules(life) == ["contradict"]
    fact(life, "19 Birch Road", at="2027-03-01T10:00")
    assert rules(life) == []
    fact(life, "19 Birch Road")
    assert rules(life) == ["settle"]
    assert values(life) == ["19 Birch Road"] and not note(life, 2).disputed
    decisions.undo(life.home, last_change(life))
    assert rules(life) == [] and note(life, 1).disputed and note(life, 2).disputed


def test_the_owners_word_settles_and_outsiders_cannot_unsettle_it(life):
    fact(life, "9 Birch Road")
    typed(life, "19 Birch Road")
    assert rules(life) == ["settle"]
    for _ in range(3):
        fact(life, "3 Elm Way")
    assert rules(life) == ["contradict"]
    assert values(life) == ["3 Elm Way", "19 Birch Road"]


def test_a_restored_note_is_not_settled_against_again(life):
    fact(life, "9 Birch Road")
    typed(life, "19 Birch Road")
    rules(life)
    life.clock.advance(60)
    note_actions.restore(life.home, 1)
    assert rules(life) == ["contradict"]


def test_undoing_a_mark_lets_both_be_true(life):
    fact(life, "555 0142", attribute="phone")
    fact(life, "555 0199", attribute="phone")
    rules(life)
    decisions.undo(life.home, last_change(life))
    fact(life, "555 0199", attribute="phone")
    assert rules(life) == [] and len(values(life)) == 2


def test_a_fact_fades_after_180_days_and_recovers_with_evidence(life):
    fact(life, "9 Birch Road")
    typed(life, "peanuts", attribute="allergy")
    life.clock.advance(179 * DAY)
    assert rules(life) == [] and note(life, 1).score(life.clock.now()) == pytest.approx(0.25, 0.02)
    life.clock.advance(2 * DAY)
    assert rules(life) == ["archive"]
    assert values(life) == ["peanuts"] and len(values(life, archived=True)) == 2
    assert "Birch" not in life.brief(query="Jordan")
    assert fact(life, "9 Birch Road") == 1
    assert rules(life) == [] and note(life, 1).score(life.clock.now()) == 1
    life.clock.advance(5000 * DAY)
    assert rules(life) == ["archive"] and values(life) == ["peanuts"]


@pytest.mark.parametrize("undoing", [True, False])
def test_an_archived_note_can_be_brought_back_to_stay(life, undoing):
    fact(life, "9 Birch Road")
    life.clock.advance(200 * DAY)
    rules(life)
    if undoing:
        decisions.undo(life.home, last_change(life))
    else:
        note_actions.restore(life.home, 1)
    life.clock.advance(100 * DAY)
    assert rules(life) == [] and "Birch" in life.brief(query="Jordan")


def test_the_sides_of_a_contradiction_fade_together(life):
    fact(life, "9 Birch Road")
    life.clock.advance(100 * DAY)
    fact(life, "19 Birch Road")
    life.clock.advance(100 * DAY)
    assert rules(life) == ["contradict"]
    life.clock.advance(100 * DAY)
    assert rules(life) == ["archive"] and values(life) == []
