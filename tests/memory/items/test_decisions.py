import pytest

from memcal_tui.errors import Refusal
from memcal_tui.memory.events import merging
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions, linking
from memcal_tui.memory.items.reviewing import review
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY

UNCONFIRMED = "checked by the assistant, not yet confirmed"


def number(public):
    return int(public[1:])


@pytest.fixture
def corrected(life):
    """The assistant's correction of poker."""
    life.plan()
    message = life.say(NEW_PLAN, at="2027-03-04T11:00")
    return number(life.correct("E1", message, reviewed=[life.say("ok")], start=SUNDAY)["change"])


def poker(life):
    state = life.event("E1")
    return state["start"], state["new"]


def by(writer, life, message, text, **values):
    evidence = [Citation(number(message), text)]
    return write(life.home, Write(writer=writer, event=1, values=values, evidence=evidence))


def test_confirming_ends_the_unconfirmed_mark(life, corrected):
    assert UNCONFIRMED in life.brief()
    decisions.confirm(life.home, corrected)
    assert UNCONFIRMED not in life.brief()
    assert poker(life) == (SUNDAY, 0)
    decisions.undo(life.home)
    assert UNCONFIRMED in life.brief()


def test_dreams_review_ends_it_too(life, corrected):
    review(life.home, "dream", [2, 3])
    assert UNCONFIRMED not in life.brief()


def test_rejecting_restores_reopens_and_blocks(life, corrected):
    life.call("review", messages=["M2", "M3"])
    decisions.reject(life.home, corrected)
    assert poker(life) == (SATURDAY, 2)
    assert life.call("brief")["unreviewed"] == 2
    for writer in ("assistant", "dream"):
        with pytest.raises(Refusal, match="turned down this start"):
            by(writer, life, "M2", NEW_PLAN, start=SUNDAY)
    assert life.correct("E1", "M2", location="9 Birch Road")["outcome"] == "applied"
    assert life.correct("E1", life.say("Really, Sunday"), start=SUNDAY)["outcome"] == "applied"


def test_rejecting_can_mark_the_messages_reviewed(life, corrected):
    decisions.reject(life.home, corrected, mark_reviewed=True)
    assert poker(life) == (SATURDAY, 0)
    assert life.call("brief")["unreviewed"] == 0


def test_a_later_writer_who_agreed_does_not_keep_a_rejected_value_alive(life, corrected):
    text = "See you Sunday 8 pm"
    assert by("dream", life, life.say(text), text, start=SUNDAY).outcome == "unchanged"
    decisions.reject(life.home, corrected)
    assert poker(life) == (SATURDAY, 3)


def test_undo_and_redo_go_back_and_forth(life, corrected):
    change = decisions.reject(life.home, corrected)
    for expected in [(SUNDAY, 0), (SATURDAY, 2)] * 2:
        change = decisions.undo(life.home, change)
        assert poker(life) == expected


def test_undoing_an_earlier_change_keeps_a_later_one(life, corrected):
    life.correct("E1", life.say("at 9 Birch Road"), location="9 Birch Road")
    decisions.undo(life.home, corrected)
    assert (life.event("E1")["start"], life.event("E1")["location"]) == (SATURDAY, "9 Birch Road")


def test_a_decision_is_made_once(life, corrected):
    decisions.reject(life.home, corrected)
    for decide in (decisions.confirm, decisions.reject, decisions.undo):
        with pytest.raises(Refusal, match="already rejected"):
            decide(life.home, corrected)


def test_a_confirmed_proposal_applies_and_can_be_undone(life):
    life.plan()
    proposal = number(
        life.correct("E1", life.say("the usual other spot"), location="The Ritz")["change"]
    )
    decisions.confirm(life.home, proposal)
    assert (life.event("E1")["location"], life.event("E1")["new"]) == ("The Ritz", 0)
    decisions.undo(life.home)
    assert (life.event("E1")["location"], life.event("E1")["new"]) == ("14 Alder St", 1)
    decisions.reject(life.home, proposal)
    with pytest.raises(Refusal, match="turned down"):
        life.correct("E1", "M2", location="The Ritz")


def test_a_proposed_event_is_made_on_confirmation(life):
    proposal = life.call("add", title="Gig", start=SUNDAY, evidence=life.quoting(life.say("hello")))
    decisions.confirm(life.home, number(proposal["change"]))
    assert [each["title"] for each in life.call("events")["events"]] == ["Gig"]


def test_a_rejected_event_is_gone_and_stays_gone(life):
    values = {"title": "Poker", "start": SUNDAY, "evidence": life.quoting(life.say(NEW_PLAN))}
    decisions.reject(life.home, number(life.call("add", **values)["change"]))
    assert life.call("events")["events"] == []
    assert life.call("brief")["unreviewed"] == 1
    with pytest.raises(Refusal, match="turned down"):
        life.call("add", **values | {"title": "Poker night"})


def test_the_owners_correction_takes_the_mails_time_and_stands_against_other_readings(life):
    life.plan()
    text = "Poker on Sunday, 8 or 9 pm?"
    message = life.say(text, at="2027-03-04T11:00")
    by("owner", life, message, text, start="2027-03-07T21:00:00-05:00")
    assert life.event("E1")["evidence_at"]["start"] == "2027-03-04T11:00:00-05:00"
    assert by("dream", life, message, text, start=SUNDAY).outcome == "superseded"
    assert (
        by("dream", life, life.say("Back to Saturday"), "Saturday", start=SATURDAY).outcome
        == "applied"
    )


def test_what_the_owner_types_is_evidence_by_itself(life):
    life.plan()
    write(life.home, Write(writer="owner", event=1, values={"location": "The Ritz"}))
    assert life.event("E1")["evidence_at"]["location"] == "2027-03-04T12:00:00-05:00"
    assert life.call("brief")["unreviewed"] == 0
    older = life.say(NEW_PLAN, at="2027-03-04T11:00")
    assert life.correct("E1", older, location="9 Birch Road")["outcome"] == "superseded"
    assert by("owner", life, older, NEW_PLAN, location="9 Birch Road").outcome == "applied"


def test_merged_events_are_one_and_both_ids_resolve(life):
    life.plan()
    life.plan("Cards", SUNDAY, NEW_PLAN, "calendar", "2027-03-02T09:00")
    merging.merge(life.home, "dream", 1, 2)
    life.say("anything", "calendar")
    assert life.event("E2") == life.event("E1")
    assert (*poker(life), life.event("E1")["location"]) == (SUNDAY, 1, "14 Alder St")
    decisions.undo(life.home, 3)
    assert [(each["start"], each["new"]) for each in life.call("events")["events"]] == [
        (SATURDAY, 0),
        (SUNDAY, 1),
    ]
    with pytest.raises(Refusal, match="undid the merge"):
        merging.merge(life.home, "dream", 2, 1)


def test_a_single_event_merges_into_one_occurrence_of_a_series(life):
    life.plan(recurrence="FREQ=WEEKLY;COUNT=2")
    life.plan("Poker", SUNDAY, NEW_PLAN, "dm", "2027-03-02T09:00")
    merging.merge(life.home, "owner", 2, 1)
    assert [each["start"][:10] for each in life.call("events")["events"]] == [
        "2027-03-07",
        "2027-03-13",
    ]
    assert life.event("E2")["id"] == "E1@2027-03-06"


def test_linking_and_unlinking_a_thread(life):
    life.plan()
    life.say("by the way", "dm")
    linking.link(life.home, 1, 2)
    life.say("more", "dm")
    assert poker(life) == (SATURDAY, 2)
    linking.unlink(life.home, 1, 2)
    assert poker(life) == (SATURDAY, 0)
    assert life.call("brief")["unreviewed"] == 2
    decisions.undo(life.home)
    assert poker(life) == (SATURDAY, 2)


def test_rejecting_an_event_reopens_all_that_was_reviewed_for_it(life):
    added = life.call(
        "add", title="Poker", start=SATURDAY, evidence=life.quoting(life.say("Saturday at 8"))
    )
    life.correct("E1", life.say(NEW_PLAN), start=SUNDAY)
    decisions.reject(life.home, number(added["change"]))
    assert life.call("brief")["unreviewed"] == 2
    decisions.undo(life.home)
    assert life.call("brief")["unreviewed"] == 0


@pytest.mark.parametrize("spelling", ["9 Birch Rd", "Jordan's, 9 Birch Road"])
def test_a_rejected_place_does_not_come_back_in_another_spelling(life, spelling):
    life.plan()
    decisions.reject(
        life.home, number(life.correct("E1", life.say(NEW_PLAN), location="9 Birch Road")["change"])
    )
    with pytest.raises(Refusal, match="turned down"):
        by("dream", life, "M2", NEW_PLAN, location=spelling)
