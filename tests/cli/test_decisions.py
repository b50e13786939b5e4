"""The owner's decisions from a shell."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from memcal_tui.api.owner import dreaming, owner_actions, privacy, typed_plans
from memcal_tui.flags import holes
from tests.support.life import Life
from tests.support.tracking import track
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


def test_a_to_do_from_opening_to_undoing_its_closing(life):
    said = run(life, "todo", "Send the form", "--due", "6 March 2094", "--remind", "the day before")
    assert "Added L1" in said and "Remind: Fri 5 Mar 2094, 9 am" in said
    assert "L1 is that already" in run(life, "todo", "send the form")
    assert "Send the form" in run(life, "todo") and "Due" in run(life, "open", "L1")
    assert "L1 is done" in run(life, "done", "L1")
    assert json.loads(run(life, "todo", "--json")) == {"loose_ends": []}
    assert "Status: open → done" in run(life, "log", "L1")
    run(life, "undo")
    assert json.loads(run(life, "open", "L1", "--json"))["status"] == "open"
    assert "DUE;VALUE=DATE:20940306" in run(life, "export")
    (exported,) = json.loads(run(life, "export", "--format", "json"))["loose_ends"]
    assert (exported["due"], len(exported["changes"])) == ("2094-03-06", 3)
    wrong = memcal(life.home.path, "done", "L1", "L9")
    assert "no loose end L9" in wrong.stderr and life.event("L1")["status"] == "open"


def test_a_loose_end_is_reviewed_and_its_proposal_confirmed(life):
    track(life)
    message = life.say("Hmm", "flat", "Robin")
    proposal = life.correct("L1", message, status="dropped")["change"]
    assert "reviewed for L1" in run(life, "review", message, "--event", "L1")
    assert "L1 Send the signed lease" in run(life, "confirm", proposal)
    assert life.event("L1")["status"] == "dropped"


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("week", "events"),
        ("log", "changes"),
        ("note list", "notes"),
        ("source list", "sources"),
        ("status", "sources"),
        ("dream list", "dreams"),
        ("mute", "rules"),
        ("stats", "grades"),
        ("open T1", "messages"),
    ],
)
def test_what_lists_takes_json(life, command, key):
    life.say("hello")
    life.say("buy now", "offers")
    typed_plans.add_plan(life.home, "Tea", "tomorrow", None, None)
    owner_actions.remember(life.home, "Sam", "diet", "vegan", restricted=False)
    privacy.set_rule(life.home, "T2", "mute")
    dreaming.dream(life.home)
    assert json.loads(run(life, *command.split(), "--json"))[key]


def test_the_everyday_writes_load_no_heavy_library(life, poker):
    script = "import sys; from memcal_tui.__main__ import main; main(); print(*sys.modules)"
    for command in ("add Tea --when tomorrow", "confirm C1", "todo Pack --due fri", "done L3"):
        loaded = subprocess.check_output(
            [sys.executable, "-c", script, *command.split()],
            env={**os.environ, "MEMCAL_HOME": str(life.home.path)},
            text=True,
        ).split()
        assert not {"sqlalchemy", "typer", "rich", "dulwich"}.intersection(loaded), command
