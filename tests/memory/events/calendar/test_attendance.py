"""Who is coming, by an invitation's own answers and by mailed replies."""

import pytest

from tests.support.invitations import GUEST, ORGANIZER, OWNER, WEEKLY, Routes, copy

KIT = "kit@example.org"
INVITED = f"ATTENDEE;CN=Kit;PARTSTAT=NEEDS-ACTION:mailto:{KIT}"
ALL, WITHOUT_KIT = ["Kit", ORGANIZER, GUEST], [ORGANIZER, GUEST]


@pytest.fixture
def by(life):
    return Routes(life)


def reply(by, answer, *lines, guest=KIT, sender=None, sequence=0):
    said = f"ATTENDEE;CN=Kit;PARTSTAT={answer}:mailto:{guest}"
    event = copy(6, sequence, *lines).replace(f"ATTENDEE:mailto:{GUEST}", said)
    by.mail(event, sender=sender or guest, method="REPLY")


def people(by):
    by.night()
    return [event["people"] for event in by.life.call("events")["events"]]


@pytest.mark.parametrize("route", ["mail", "load"])
def test_a_guest_marked_as_declined_is_not_listed(by, route):
    getattr(by, route)(copy(6, 0, INVITED.replace("NEEDS-ACTION", "DECLINED")))
    assert people(by) == [WITHOUT_KIT]
    assert "Declined: Kit" in by.life.call("message", message="M1")["text"]


@pytest.mark.parametrize("route", ["mail", "load"])
def test_a_reply_applies_at_once_and_can_be_taken_back(by, route):
    getattr(by, route)(copy(6, 0, INVITED))
    reply(by, "DECLINED")
    assert (by.life.event("E1")["people"], by.flagged()) == (WITHOUT_KIT, True)
    reply(by, "ACCEPTED")
    assert people(by) == [ALL]


def test_a_reply_speaks_only_for_its_sender(by):
    by.mail(copy(6, 0, INVITED))
    reply(by, "DECLINED", sender=GUEST)
    reply(by, "DECLINED", guest="stranger@example.net")
    reply(by, "DECLINED", guest=OWNER, sender=GUEST)
    assert (people(by), by.life.event("E1")["status"]) == ([ALL], "tentative")


def test_replies_collected_before_their_invitation_count(by):
    reply(by, "DECLINED")
    reply(by, "DECLINED", guest=GUEST)
    assert people(by) == []
    by.mail(copy(6, 0, INVITED))
    assert people(by) == [[ORGANIZER]]


def test_an_answer_stands_until_the_guests_are_asked_anew(by):
    by.mail(copy(6, 0, INVITED))
    reply(by, "DECLINED")
    by.mail(copy(6, 0, INVITED, "LOCATION:Hall", stamp=5))
    assert people(by) == [WITHOUT_KIT]
    by.mail(copy(7, 1, INVITED, stamp=6))
    assert people(by) == [ALL]
    reply(by, "DECLINED")
    assert people(by) == [ALL]


def test_a_reply_for_one_occurrence_leaves_the_others(by):
    by.mail(copy(6, 0, INVITED, WEEKLY))
    reply(by, "DECLINED", "RECURRENCE-ID:20270313T200000Z")
    assert people(by) == [ALL, WITHOUT_KIT, ALL]


@pytest.mark.parametrize(
    ("answer", "status"), [("ACCEPTED", "confirmed"), ("DECLINED", "declined")]
)
def test_the_owners_reply_sets_the_status(by, answer, status):
    by.mail(copy(6))
    reply(by, answer, guest=OWNER)
    assert (by.life.event("E1")["status"], by.flagged()) == (status, False)
