import pytest

from memcal_tui.errors import Refusal
from memcal_tui.memory.changes.change_log import changing
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions
from memcal_tui.memory.notes.remembering import remember
from tests.support.notes import cite, fact, last_change, note, rules, tell, typed, values


def snapshots(life, subject):
    return life.home.db.column("SELECT state FROM snapshots WHERE subject = ?", [subject])


@pytest.mark.parametrize("writer", ["dream", "assistant", "calendar"])
def test_the_write_path_lets_only_the_owner_touch_one(life, writer):
    typed(life, "9 Birch Road", restricted=True)
    for cell in [("notes", 1, "state", "archived"), ("notes", 1, "restricted", 0),
                 ("note_evidence", 1, "active", 0)]:  # fmt: skip
        with pytest.raises(Refusal), changing(life.home, writer, "curate") as change:
            change.set(*cell)
    with pytest.raises(Refusal, match="Only the owner"):
        remember(life.home, writer, "a", "b", "c", [], restricted=True)
    assert last_change(life) == 1


def test_to_an_assistant_it_is_as_if_it_did_not_exist(life):
    typed(life, "9 Birch Road", restricted=True)
    refusals = []
    for number in ("N1", "N7"):
        with pytest.raises(Refusal) as refusal:
            tell(life, "3 Elm Way", replaces=number)
        refusals.append(str(refusal.value).replace(number, "N"))
    assert refusals[0] == refusals[1]
    assert tell(life, "9 Birch Road", text="a guess")["outcome"] == "proposed"
    fact(life, "9 Birch Rd")
    assert "merge" not in rules(life) and note(life, 1).records == 1


def test_restricting_takes_its_duplicates_and_leaves_no_mark_on_its_rival(life):
    fact(life, "9 Birch Road")
    fact(life, "19 Birch Road")
    fact(life, "9 Birch Rd")
    rules(life)
    fact(life, "9 birch road", at="2027-03-01T10:00")
    result = note_actions.restrict(life.home, 3)
    assert (result.notes, result.messages) == ([1, 3, 4], [1, 3, 4])
    assert not result.in_earlier_commits and "M1, M3, M4" in result.explained
    assert values(life) == ["19 Birch Road"] and not note(life, 2).disputed
    assert not any(snapshots(life, "N1") + snapshots(life, "N3") + snapshots(life, "N4"))
    decisions.undo(life.home, result.change)
    assert len(values(life)) == 3 and "9 Birch Road" in snapshots(life, "N1")[-1]


def test_undoing_an_unrestrict_takes_it_out_of_the_snapshots_again(life):
    typed(life, "9 Birch Road", restricted=True)
    decisions.undo(life.home, note_actions.unrestrict(life.home, 1))
    assert not any(snapshots(life, "N1")) and "Birch" not in life.brief(query="Jordan")


def test_no_undo_merges_it_with_an_ordinary_note(life):
    typed(life, "9 Birch Road", restricted=True)
    lifted = note_actions.unrestrict(life.home, 1)
    fact(life, "9 Birch Rd")
    rules(life)
    with pytest.raises(Refusal, match="only one of them restricted"):
        decisions.undo(life.home, lifted)


def test_what_replaces_it_is_restricted_too(life):
    typed(life, "9 Birch Road", restricted=True)
    assert note(life, typed(life, "3 Elm Way", replaces=1)).restricted


def test_adding_as_restricted_what_is_already_shared_says_so(life):
    fact(life, "9 Birch Road")
    with pytest.raises(Refusal, match="memcal note restrict N1"):
        typed(life, "9 Birch Road", restricted=True)


def test_dream_does_not_draw_it_again_from_its_message(life):
    cite(life, life.say("I live at 9 Birch Road"), "9 Birch Road")
    note_actions.restrict(life.home, 1)
    again = remember(life.home, "dream", "Jordan", "home", "9 Birch Rd", [Citation(1, "9 Birch")])
    assert again.note is None and values(life) == []
