"""Routings by the real gate, joined to reviews through the real write path."""

import pytest

from memcal_tui import gate
from memcal_tui.clock import DAY
from memcal_tui.dream import calibration
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions, linking
from memcal_tui.memory.items.reviewing import review
from tests.support.gate import thread_of
from tests.support.life import NEW_PLAN, SUNDAY


def counts(life):
    gate.run(life.home)
    found = calibration.assess(life.home).counts
    return {rung: (count.joined, count.changed) for rung, count in found.items() if count.joined}


def move(life, writer, event, message):
    evidence = [Citation(int(message[1:]), NEW_PLAN)]
    request = Write(
        writer=writer, event=int(event[1:]), values={"start": SUNDAY}, evidence=evidence
    )
    return write(life.home, request).change


def dreamt(life, message, changed):
    with life.home.db.writing():
        review(life.home, "dream", [int(message[1:])])
        calibration.record_outcome(life.home, thread_of(life, message), [int(message[1:])], changed)


@pytest.fixture
def moved_elsewhere(life):
    return life.plan(), life.say(NEW_PLAN, "Casey", "Casey")


def test_each_rung_is_remembered_after_its_messages_leave_the_backlog(life, moved_elsewhere):
    event, message = moved_elsewhere
    move(life, "dream", event, message)
    gate.run(life.home)
    dreamt(life, message, True)
    dreamt(life, life.say("climbing on Tuesday at 6?", "friends", "Robin"), False)
    dreamt(life, life.say("lol", "family", "Ida"), False)
    life.say("never reviewed", "others", "Lou")
    life.clock.advance(2 * DAY)
    assert counts(life) == {"possible": (1, 1), "notice": (1, 0), "quiet": (1, 0)}
    life.clock.advance(90 * DAY)
    assert counts(life) == {}


@pytest.mark.parametrize("decide", [decisions.reject, decisions.undo])
def test_a_change_that_the_owner_takes_back_is_not_verified(life, moved_elsewhere, decide):
    change = move(life, "dream", *moved_elsewhere)
    dreamt(life, moved_elsewhere[1], True)
    decide(life.home, change)
    assert counts(life) == {"possible": (1, 0)}


def test_an_assistants_correction_counts_once_dream_has_read_the_thread(life, moved_elsewhere):
    move(life, "assistant", *moved_elsewhere)
    assert counts(life) == {}
    dreamt(life, moved_elsewhere[1], False)
    assert counts(life) == {"possible": (1, 1)}


def test_the_owners_reviews_are_outcomes_and_dream_does_not_double_them(life, moved_elsewhere):
    move(life, "owner", *moved_elsewhere)
    dismissal = review(life.home, "owner", [int(life.say("lol", "family", "Ida")[1:])])
    assert counts(life) == {"possible": (1, 1), "quiet": (1, 0)}
    life.clock.advance(DAY)
    dreamt(life, moved_elsewhere[1], False)
    decisions.undo(life.home, dismissal)
    assert counts(life) == {"possible": (1, 1)}


def test_an_accepted_link_keeps_its_routing_and_a_strong_link_has_none(life, moved_elsewhere):
    event, message = moved_elsewhere
    dreamt(life, life.say("bring chips"), False)
    linking.link(life.home, int(event[1:]), thread_of(life, message))
    assert counts(life) == {}
    dreamt(life, message, True)
    assert counts(life) == {"possible": (1, 1)}
