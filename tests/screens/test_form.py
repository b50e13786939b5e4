"""The plan form: zones, past dates and the dates of a series."""

import pytest

from memcal_tui.screens.dialogs.plan_form import PlanForm
from tests.screens.test_review import weekly
from tests.support.driving import using

LONDON = "7:30 pm GMT (London; 2:30 pm your time)"


@pytest.fixture
def dinner(life):
    text = "Dinner in London on Saturday at 7:30 pm"
    return life.plan("Dinner", "2027-03-06T19:30:00+00:00", text, "family", zone="Europe/London")


async def fill(owner, **fields):
    form = owner.app.screen
    assert isinstance(form, PlanForm)
    for name, text in fields.items():
        form.inputs[name].value = text
    await owner.settle()


def march(life):
    listed = life.call("events", **{"from": "2027-03-01", "to": "2027-03-25"})["events"]
    return [event["start"][8:16] for event in listed]


async def test_every_screen_shows_a_plan_on_its_own_clock(life, dinner):
    life.correct(dinner, life.say("pushed our table to 8", "family"), start="2027-03-06T20:00:00Z")
    async with using(life.home, size=(90, 32)) as owner:
        assert "8 pm GMT" in owner.line("Dinner")
        await owner.press("2")
        assert "8 pm GMT" in owner.line("Dinner")
        await owner.pilot.resize_terminal(120, 32)
        await owner.press("enter", "i")
        assert "8 pm GMT (London; 3 pm your time)" in owner.screen and LONDON in owner.screen


async def test_a_time_is_offered_and_read_in_the_plans_zone(life, dinner):
    life.say("pushed our table to 8", "family")
    async with using(life.home) as owner:
        await owner.press("enter", "e")
        assert owner.app.focused.value == "Sat 6 Mar, 8 pm"
        assert "read as London time" in owner.screen
        await owner.press("enter", "y")
    assert life.event(dinner)["start"] == "2027-03-06T15:00:00-05:00"


async def test_another_zone_keeps_the_hour_shown(life):
    poker = life.plan()
    async with using(life.home) as owner:
        await owner.press("e")
        assert "read as" not in owner.screen
        await fill(owner, zone="Narnia")
        assert "not a time zone" in owner.screen
        await fill(owner, zone="los angeles")
        assert "read as Los Angeles time" in owner.screen
        await owner.press("enter", "y")
    event = life.event(poker)
    assert (event["start"], event["zone"]) == ("2027-03-06T23:00:00-05:00", "America/Los_Angeles")


@pytest.mark.parametrize(
    ("text", "when", "where"),
    [
        ("Harbor Inn, 934 16th St\n\nCheck-in: March 20, 3:00 PM", "Sat 20 Mar, 3 pm", "934 16th St"),
        ("Zoe's 7th birthday! March 21, 2 PM at Jump Loft", "Sun 21 Mar, 2 pm", "Jump Loft"),
        ("Sunday dinner at mine on the 14th, 5:30", "Sun 14 Mar, 5:30 pm", "Jordan's place"),
    ],
)  # fmt: skip
async def test_a_new_plan_starts_from_its_message(life, text, when, where):
    life.say(text)
    async with using(life.home) as owner:
        await owner.press("tab", "enter", "+")
        form = owner.app.screen
        assert (form.typed("when"), form.typed("location")) == (when, where)


async def test_a_span_of_days_ends_on_its_last(life):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("e", *"12-14 march")
        assert "Sun 14 Mar" in owner.line("Ends")


async def test_a_past_start_is_marked_as_typed_and_before_it_is_written(life):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("e", *"today 3pm")
        assert "in the past" not in owner.screen
        await fill(owner, when="today 9am")
        assert "in the past" in owner.screen
        await owner.press("enter")
        assert "in the past" in owner.screen and "Confirm" in owner.screen


@pytest.mark.parametrize(
    ("key", "starts"),
    [
        ("y", ["02T18:00", "09T18:00", "18T19:00", "23T18:00"]),
        ("f", ["02T18:00", "09T18:00", "18T19:00"]),
        ("s", ["04T19:00", "11T19:00", "18T19:00"]),
    ],
)
async def test_a_series_moves_for_one_date_the_following_or_all(life, key, starts):
    weekly(life)
    async with using(life.home) as owner:
        await owner.press("e")
        await fill(owner, which="16 mar")
        await fill(owner, when="18 mar 7pm")
        await owner.press("enter", key)
    assert march(life) == starts


async def test_a_rule_is_not_offered_for_one_date(life):
    weekly(life)
    async with using(life.home) as owner:
        await owner.press("e")
        await fill(owner, recurrence="fortnightly")
        await owner.press("enter", "y")
        assert "This and following" in owner.screen and "This date" not in owner.screen
        await owner.press("f", "i")
        assert "earlier dates stay" in owner.screen
    assert march(life) == ["02T18:00", "09T18:00", "23T18:00"]


async def test_a_partly_applied_write_shows_what_is_left_and_why(life):
    poker = life.plan()
    message = life.say("Poker moves to Sunday 8 pm")
    life.correct(poker, message, start="2027-03-07T20:00:00-05:00", location="9 Birch Road")
    async with using(life.home) as owner:
        await owner.press("enter")
        assert "Sun 7 Mar, 8 pm" in owner.line("When")
        assert "not applied" in owner.screen and "Why" in owner.screen
        assert "9 Birch Road" in owner.line("14 Alder St →")
        await owner.press("y")
        assert "proposed a change: not applied" in owner.screen
        await owner.press("n")
    event = life.event(poker)
    assert (event["start"][:10], event["location"]) == ("2027-03-07", "14 Alder St")


async def test_a_place_is_completed_word_by_word_from_the_talk(life, dinner):
    life.say("dinner has moved, we got Moonbeam KTV in the end", "family")
    async with using(life.home) as owner:
        await owner.press("enter", "e", "tab", "m", "o")
        assert "moonbeam" in owner.line("Where")
        await owner.press("right", " ", "right")
        assert owner.app.screen.typed("location") == "Moonbeam KTV"
        await owner.press(" ", "2")
        assert owner.app.screen.typed("location") == "Moonbeam KTV 2"
