"""The owner's decisions from a shell."""

import json
from datetime import UTC, datetime

import pytest

from memcal_tui.flags import holes
from tests.support.life import Life
from tests.support.wire import memcal


@pytest.fixture
def life(home_path):
    """Commands read the real clock, so this home's starts from it."""
    life = Life(home_path, datetime.now(UTC).isoformat())
    yield life
    life.home.close()


def run(life, *arguments):
    done = memcal(life.home.path, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def poker(life):
    text = "Poker on 6 March 2094 at 8 pm, 14 Alder St"
    return life.plan(start="2094-03-06T20:00:00-05:00", text=text, at=None, location="14 Alder St")


def test_rejecting_restores_the_value_and_the_flag(life, poker):
    message = life.say("Poker moves to 9 Birch Road")
    change = life.correct(poker, message, location="9 Birch Road")["change"]
    assert "14 Alder St → 9 Birch Road" in run(life, "reject", change)
    assert (life.event(poker)["location"], life.event(poker)["new"]) == ("14 Alder St", 1)
    again = memcal(life.home.path, "reject", change)
    assert again.returncode == 1 and "already rejected" in again.stderr


def test_confirming_applies_a_proposal_and_can_be_undone(life, poker):
    proposed = life.correct(poker, life.say("Poker moves next door"), location="16 Alder St")
    assert proposed["outcome"] == "proposed"
    assert "Not applied: " in run(life, "open", poker)
    said = run(life, "confirm", proposed["change"])
    assert (life.event(poker)["location"], life.event(poker)["new"]) == ("16 Alder St", 0)
    run(life, *said.split("'")[-2].split()[1:])
    assert life.event(poker)["location"] == "14 Alder St"


def test_a_review_covers_only_the_messages_named(life, poker):
    first, second = life.say("who brings chips?"), life.say("me")
    said = run(life, "review", first, "--event", poker)
    assert "1 message reviewed" in said and "still flagged" in said
    assert life.event(poker)["new"] == 1
    assert "1 message reviewed for every plan" in run(life, "review", second)
    assert life.event(poker)["new"] == 0 and "not yet confirmed" not in life.brief()
    assert "Nothing was changed" in run(life, "review", second)


def test_a_review_of_an_event_alone_closes_its_holes_and_no_message(life, poker):
    life.say("who brings chips?")
    with life.home.db.writing():
        holes.open_for_items(life.home.db, life.clock.now(), [int(poker[1:])], "purged")
    assert "what went unread" in run(life, "review", "--event", poker)
    assert life.home.db.value("SELECT count(*) FROM holes WHERE active") == 0
    assert "review what went unread for E1" in run(life, "log", "--reviews")
    assert life.event(poker)["new"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("confirm C99", "no change C99"),
        ("reject E1", "not a change id"),
        ("review", "Name the messages"),
        ("review M99", "M99"),
        ("review --event E99", "E99"),
        ("add Tea --when whenever", "whenever"),
        ("add Tea --when 3pm --zone Narnia", "not a time zone"),
    ],
)
def test_a_mistake_names_its_cause(life, arguments, cause):
    done = memcal(life.home.path, *arguments.split())
    assert done.returncode == 1 and cause in done.stderr


def test_an_added_plan_is_added_once_and_keeps_its_zone(life):
    adding = "add", "Dinner", "--when", "2094-03-06 7:30pm-10pm", "--where", "Brawn"
    assert "Added E1" in run(life, *adding, "--zone", "london")
    assert "E1 is that plan already" in run(life, *adding, "--zone", "Europe/London")
    event = json.loads(run(life, "call", "event", '{"event": "E1"}'))
    assert datetime.fromisoformat(event["start"]) == datetime(2094, 3, 6, 19, 30, tzinfo=UTC)
    assert event["location"] == "Brawn"
    assert "7:30 pm to 10 pm GMT (London; 2:30 pm your time)" in run(life, "open", "E1")


def test_adding_a_past_plan_says_so(life):
    assert "in the past" in run(life, "add", "Tea", "--when", "2020-03-06 3pm")
    assert "in the past" not in run(life, "add", "Tea", "--when", "today")


def test_open_gives_repeats_in_words(life):
    text = "Poker every Saturday from 6 March 2094 at 8 pm"
    rule = "FREQ=WEEKLY;BYDAY=SA"
    poker = life.plan(start="2094-03-06T20:00:00-05:00", text=text, at=None, recurrence=rule)
    shown = run(life, "open", poker) + run(life, "log")
    assert shown.count("weekly on Sat") == 2 and "FREQ" not in shown
