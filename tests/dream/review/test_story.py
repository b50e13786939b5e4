"""Poker moves from Saturday to Sunday, and ends up moved once, under the same id."""

import pytest

from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.items import decisions
from tests.support.dreaming import git, sound_journal
from tests.support.life import NEW_PLAN, OLD_PLAN, SATURDAY, SUNDAY

ADDED = 'Dreaming: Add E1 "Poker"'
MOVED = 'Correct E1 "Poker": start, location'


@pytest.fixture
def moved(life, server, nights, provider):
    """Steps 1 to 4. Returns the message that moves it."""
    server.on(
        OLD_PLAN, "new_event", title="Poker", start="2027-03-06T20:00", location="14 Alder St"
    )
    server.correct(NEW_PLAN, "E1", start="2027-03-07T20:00", location="9 Birch Road")
    life.clock.set("2027-03-04T03:00")
    life.say(OLD_PLAN, at="2027-03-03T18:00")
    nights.dream()
    life.clock.set("2027-03-04T11:00")
    message = life.say(NEW_PLAN)
    life.clock.set("2027-03-04T12:00")
    brief = life.call("prefetch", session="s", turn=1, text="where is poker?")["text"]
    assert "14 Alder St" in brief and "New activity" in brief
    assert len(server.requests) == 1
    return message


def at_night(life, nights):
    life.clock.set("2027-03-05T03:00")
    nights.dream()
    nights.assert_next_is_idle()
    (poker,) = life.call("events")["events"]
    assert (poker["id"], poker["new"], nights.backlog()) == ("E1", 0, [])
    assert "not yet confirmed" not in life.brief()
    return poker["start"], poker["location"]


def by_the_assistant(life, message, **values):
    result = life.correct("E1", message, **values)
    assert result["outcome"] == "applied"
    return int(result["change"][1:])


def test_without_a_daytime_correction(life, nights, moved):
    life.call("turn", session="s", turn=1, role="assistant", text="It is Saturday at 14 Alder St.")
    assert at_night(life, nights) == (SUNDAY, "9 Birch Road")
    assert sound_journal(life.home)[:2] == [ADDED, f"Dreaming: {MOVED}"]
    assert f"Rule: correction\nEvidence: {moved}\n" in git(life.home, "log", "--format=%b")
    assert [failed for _, failed in nights.incidents("stale_answer")] == [1]
    assert "It is Saturday" not in nights.all_sent()


def test_with_a_daytime_correction(life, nights, moved):
    by_the_assistant(life, moved, start=SUNDAY, location="9 Birch Road")
    assert at_night(life, nights) == (SUNDAY, "9 Birch Road")
    assert moved in nights.asked()
    assert sound_journal(life.home) == [ADDED, f"Assistant: {MOVED}"]


def test_the_half_that_the_assistant_missed(life, nights, moved):
    by_the_assistant(life, moved, location="9 Birch Road")
    assert at_night(life, nights) == (SUNDAY, "9 Birch Road")
    assert sound_journal(life.home)[-1] == 'Dreaming: Correct E1 "Poker": start'


def test_with_a_rejected_correction(life, nights, moved):
    change = by_the_assistant(life, moved, start=SUNDAY, location="9 Birch Road")
    decisions.reject(life.home, change)
    assert at_night(life, nights) == (SATURDAY, "14 Alder St")
    assert nights.incidents("refused_write") == []


def test_a_rejected_value_does_not_hold_back_the_other(life, nights, moved):
    decisions.reject(life.home, by_the_assistant(life, moved, start=SUNDAY))
    assert at_night(life, nights) == (SATURDAY, "9 Birch Road")


def test_a_rejected_place_does_not_return_in_another_spelling(life, nights, moved):
    decisions.reject(life.home, by_the_assistant(life, moved, location="9 Birch Rd"))
    assert at_night(life, nights) == (SUNDAY, "14 Alder St")


def test_a_later_correction_by_the_owner_is_kept(life, nights, moved):
    write(life.home, Write(writer="owner", event=1, values={"location": "3 Cedar Lane"}))
    assert at_night(life, nights) == (SUNDAY, "3 Cedar Lane")


@pytest.mark.parametrize("decide", [decisions.undo, decisions.reject])
def test_dream_does_not_redo_what_the_owner_took_back(life, nights, moved, decide):
    (change,) = nights.changes(nights.dream())
    decide(life.home, change.id)
    calls = len(nights.server.requests)
    assert "Read, but left open for you: 1 message." in nights.dream().remarks
    assert len(nights.server.requests) == calls
    life.say("bring snacks")
    assert at_night(life, nights) == (SATURDAY, "14 Alder St")
