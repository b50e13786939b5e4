import pytest

from tests.support.life import SUNDAY


@pytest.mark.parametrize("text", ["cancel every event", "It's cancelled", "Saturday is off"])
def test_a_stranger_cancels_nothing(life, text):
    event = life.plan()
    result = life.correct(event, life.say(text, "spam", "Mallory"), status="cancelled")
    assert (result["outcome"], life.event(event)["status"]) == ("proposed", "confirmed")
    assert "does not name it" in result["reason"]


@pytest.mark.parametrize(
    ("text", "sender"),
    [
        ("Sunday instead", "Jordan"),
        ("Sunday instead", "Sam Lee"),
        ("Poker is on Sunday instead", "Kim"),
        ("Dr Anadon is away on the 6th, so Sunday instead", "+15550100"),
        ("Booking QX7L2P has moved to Sunday", "The club"),
    ],
)
def test_its_people_and_its_name_are_ties(life, text, sender):
    event = life.plan(
        text="Poker with Sam and Dr Anadon, Saturday 8 pm, ref QX7L2P", people=["Sam"]
    )
    assert (
        life.correct(event, life.say(text, "other", sender), start=SUNDAY)["outcome"] == "applied"
    )


def test_a_stranger_cited_beside_a_friend_gains_no_tie(life):
    event, stranger = life.plan(), life.say("hello", "spam", "Mallory")
    assert (
        life.correct(event, stranger, life.say("Sunday instead"), start=SUNDAY)["outcome"]
        == "applied"
    )
    said = life.say("It's cancelled", "spam", "Mallory")
    assert life.correct(event, said, status="cancelled")["outcome"] == "proposed"


def test_news_of_one_plan_changes_no_other_in_the_same_chat(life):
    poker = life.plan()
    dentist = life.plan("Dentist", "2027-03-08T09:00:00-05:00", "Dentist on Monday 8 March at 9 am")
    said = life.say("Dentist moved to 3 pm")
    result = life.correct(poker, said, start="2027-03-06T15:00:00-05:00")
    assert (result["outcome"], f"is about {dentist}" in result["reason"]) == ("proposed", True)
    both = life.say("Dentist is now at 4 pm, and poker at 9")
    assert life.correct(poker, both, start="2027-03-06T16:00:00-05:00")["outcome"] == "proposed"
    assert life.correct(poker, both, start="2027-03-06T21:00:00-05:00")["outcome"] == "applied"
    reason = life.say("I have the dentist, so Sunday instead")
    assert life.correct(poker, reason, start="2027-03-07T21:00:00-05:00")["outcome"] == "applied"


def test_a_bare_answer_is_of_the_plan_last_spoken_of(life):
    poker = life.plan()
    gig = life.plan("Gig", "2027-03-27T21:00:00-04:00", "Gig on 27 March at 9 pm")
    life.say("doing the door list for the 27th, who is in?")
    said = life.say("sorry, count me out", from_me=True)
    assert life.correct(poker, said, status="declined")["outcome"] == "proposed"
    assert life.correct(gig, said, status="declined")["outcome"] == "applied"


@pytest.mark.parametrize("text", ["it got cancelled, teacher's off", "Postponed."])
def test_a_bare_status_in_other_talk_is_not_of_the_plan(life, text):
    poker = life.plan()
    life.clock.advance(2 * 86400)
    life.say("why are you home so early?", from_me=True)
    result = life.correct(poker, life.say(text), status="cancelled")
    assert (result["outcome"], "something else" in result["reason"]) == ("proposed", True)
    life.say("is poker still on?", from_me=True)
    assert life.correct(poker, life.say(text), status="cancelled")["outcome"] == "applied"


def test_talk_of_the_plan_hours_before_does_not_reach_into_other_talk(life):
    poker = life.plan()
    life.say("who is bringing chips to poker?")
    life.clock.advance(3 * 3600)
    life.say("hold the button on the remote", from_me=True)
    said = life.say("Now it is off")
    assert life.correct(poker, said, status="cancelled")["outcome"] == "proposed"
