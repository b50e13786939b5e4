"""What is filled in and offered for a lead, and for a message on notice."""

import csv

import pytest

from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views import leads_view
from memcal_tui.api.views.suggestions import odds
from memcal_tui.api.views.suggestions.suggestion import Suggested, Suggestion
from memcal_tui.memory import events

LETTER = """Dear families, here are our March dates.
Early dismissal Thursday March 11 at 12:30
Science fair Tuesday March 23 6pm gym
Permission slip due March 12"""


def suggested(life, *lines):
    """For poker, on Saturday 6 March at 8 pm. `*` marks a lead, and a number is a wait in hours."""
    life.plan(people=["Jordan", "Theo"])
    leads = []
    for line in lines:
        life.clock.advance(3600 * line if isinstance(line, int) else 60)
        if isinstance(line, str):
            sender, text = line.lstrip("*").split(": ", 1)
            said = life.say(text, sender=sender, from_me=sender == "me")
            leads += [int(said[1:])] * line.startswith("*")
    return leads_view.change_in(life.home, events.load(life.home.db, 1), leads, ())


def worded(life, values):
    return values.get("status") or f"{life.clock.local(life.at(values['start'])):%a %H:%M}"


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (
            [
                "*Jordan: I can't do Saturday. would anyone mind if it was the day after",
                "Theo: fine by me",
                "*Jordan: locked in, same time",
            ],
            "Sun 20:00",
        ),
        (
            ["*Jordan: my shift got moved, can't start at 8", "Jordan: say half 9", "me: works"],
            "Sat 21:30",
        ),
        (
            [
                "*Jordan: Saturday is no good. Sunday at 5 or Monday at 7?",
                "*me: the Monday one please",
                "*Jordan: done",
            ],
            "Mon 19:00",
        ),
        (
            ["*Jordan: the landlord needs the room at 8", 20, "Jordan: he said yes! poker at 9:15"],
            "Sat 21:15",
        ),
        (["*Jordan: half of us have the flu. so we're off"], "cancelled"),
        (["*me: give my seat to somebody, I'm on nights", "Theo: we'll miss you"], "declined"),
    ],
)
def test_the_whole_talk_gives_the_first_offer(life, lines, first):
    assert worded(life, suggested(life, *lines).readings[0].values) == first


@pytest.mark.parametrize(
    "lines",
    [
        [
            "*Theo: could we move poker to 9?",
            "*Jordan: I work early",
            "*Theo: ok, leave it as it is",
        ],
        ["*Jordan: for poker park behind the school, the front lot stays full from the 6:30 class"],
    ],
)
def test_a_time_that_changes_nothing_is_not_filled_in(life, lines):
    assert suggested(life, *lines).chosen is None


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        (["*Jordan: my boiler burst", "*Theo: come to me, same time"], "Theo's place"),
        (
            ["*Theo: Jordan's is flooded. I could host", "*me: ok, I'll come to yours"],
            "Theo's place",
        ),
        (["*Theo: we lost the room, so it's in my garage"], "Theo's garage"),
        (["*Jordan: Mrs Aplin says we may have the scout hall, usual time"], "scout hall"),
        (["*Jordan: poker will be played online this week"], "Online"),
        (
            [
                "*Jordan: we have nowhere to play on Saturday",
                20,
                "Theo: they said yes!! Palm Court rooftop in Oniru",
            ],
            "Palm Court rooftop in Oniru",
        ),
    ],
)
def test_the_likeliest_place_is_offered_first(life, lines, place):
    suggestion = suggested(life, *lines)
    assert suggestion.places[0].values == {"location": place} and suggestion.place is None


def test_a_notice_that_names_the_old_time_and_the_new_is_filled_in(life):
    notice = "*Jordan: Your game on 6 March at 20:00 has been rebooked for 15 March at 18:50."
    assert worded(life, suggested(life, notice).chosen.values) == "Mon 18:50"


def test_a_wrong_time_beside_a_likely_place_is_dropped_with_one_key():
    offers = [Suggested({"status": status}, (1,)) for status in ("cancelled", "declined")]
    suggestion = Suggestion(offers, [], reading=0, is_read=True, is_moved=True)
    assert [suggestion.stepped(n, 0).reading for n in range(4)] == [0, None, 1, 0]


def test_each_weight_has_the_sign_of_its_guess():
    with odds.FILE.open(newline="") as lines:
        rows = list(csv.DictReader(lines, skipinitialspace=True))
    assert rows and all(float(row["weight"]) * float(row["guess"]) >= 0 for row in rows)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("can you help me hang the tv. sat march 13 at 2", "Hang the tv with Ines"),
        ("Would you look at a heifer for me Saturday, half 8?", "Look at a heifer with Ines"),
        ("Mum you free? Wine on my porch Thursday March 11 at 7", "Wine with Ines"),
        ("I got into the exhibition!! wed 24th at 6:30", "Exhibition with Ines"),
    ],
)
def test_a_title_says_what_is_asked_or_held(life, text, title):
    message = int(life.say(text, "Ines", sender="Ines")[1:])
    assert leads_view.plan_in(life.home, [message]).chosen.values["title"] == title


def test_each_dated_line_of_a_schools_letter_is_offered(life):
    message = int(life.say(LETTER, "March dates", sender="Lincoln School", bulk=True)[1:])
    assert leads_view.notices(life.home) == [message]
    plans = [offer.values for offer in leads_view.plan_in(life.home, [message]).readings]
    assert [(plan["title"], worded(life, plan), plan.get("location")) for plan in plans] == [
        ("Early dismissal", "Thu 12:30", None),
        ("Science fair", "Tue 18:00", "gym"),
    ]


@pytest.mark.parametrize(
    ("text", "bulk", "noticed"),
    [
        (
            "You're invited! Zoe's birthday party, Sunday March 14, 2 PM, 50 Route 10.",
            True,
            True,
        ),
        (
            "Dear families, school closes Friday March 12 at 12:30. Aftercare is cancelled.",
            True,
            True,
        ),
        ("You're invited to our webinar session, Tuesday March 9 at 2 PM.", True, False),
        ("The maintenance planned for Tuesday at 11pm has been postponed.", True, False),
        ("Refuse collection has moved to Fridays. The back gate now closes at 10pm.", True, False),
        ("The client moved the stairs. Could you send the drawings by Friday?", False, False),
        ("my housewarming is the 20th of March, 5 Ewart St", False, True),
    ],
)
def test_a_thread_is_on_notice_for_a_plan_and_not_for_a_deadline_or_a_firms_news(
    life, text, bulk, noticed
):
    life.say(text, "news", sender="Pat", bulk=bulk)
    assert (life.home.db.value("SELECT rung FROM open_threads") == "notice") == noticed


@pytest.mark.parametrize(
    ("reply", "is_mere"),
    [("the 14th at 11 is yours", True), ("could we say 12 instead?", False), ("lovely", True)],
)
def test_a_reply_that_repeats_a_new_plans_time_is_settled_with_it(life, reply, is_mere):
    message = int(life.say(reply, "Ines", sender="Ines")[1:])
    start = "2027-03-14T15:00:00+00:00"
    assert leads_view.mere_replies(life.home, [message], start) == [message] * is_mere


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("they swapped me to a shift tuesday at 2, come and say hi", False),
        ("want to get dinner on March 16 at 7 pm?", True),
    ],
)
def test_a_message_read_for_a_plan_is_no_new_plan_unless_it_asks_or_is_dated(life, text, kept):
    life.plan()
    life.plan("Quiz", "2027-03-20T20:00:00-04:00", "Quiz on March 20 at 8 pm")
    message = int(life.say(text)[1:])
    assert leads_view.plans_among(life.home, [message]) == [message] * kept
    owner_actions.review(life.home, [message], 1)
    assert leads_view.notices(life.home) == [message] * kept


def test_a_plan_on_the_day_of_one_that_the_owner_left_is_still_listed(life):
    life.plan("Quiz", "2027-03-20T20:00:00-04:00", "Quiz on March 20 at 8 pm", status="declined")
    message = int(life.say("want to get dinner on March 20 at 7 pm?")[1:])
    owner_actions.review(life.home, [message], 1)
    owner_actions.keep_in_backlog(life.home, [message])
    assert leads_view.notices(life.home) == [message]
