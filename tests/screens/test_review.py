"""Deciding on flags."""

import pytest

from memcal_tui.api.views.review_case import OPEN_MESSAGES
from tests.support.driving import using
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY


def dentist(life):
    text = "Dentist Monday at 9:30 am, Elm Dental"
    start = "2027-03-08T09:30:00-05:00"
    return life.plan("Dentist", start, text, "Appointment", location="Elm Dental")


def weekly(life):
    text = "Climbing every Tuesday at 6 pm"
    start = "2027-03-02T18:00:00-05:00"
    return life.plan("Climbing", start, text, "climbers", recurrence="FREQ=WEEKLY")


def starts(life):
    listed = life.call("events", **{"from": "2027-03-08", "to": "2027-03-20"})["events"]
    return [each["start"][5:16] for each in listed]


async def test_it_opens_on_the_first_flagged_plan_and_reading_clears_nothing(life):
    life.plan()
    flagged = dentist(life)
    life.say("Can you come earlier?", "Appointment")
    async with using(life.home) as owner:
        assert "Dentist" in owner.line("▌")
        await owner.press("enter")
        assert "Can you come earlier?" in owner.screen and "Elm Dental" in owner.screen
        await owner.press("escape")
        assert "1 new" in owner.line("Dentist")
        await owner.pilot.press("q")
        assert owner.app._exit
    assert life.event(flagged)["new"] == 1


async def test_a_typed_correction_takes_the_messages_own_time(life):
    poker = life.plan()
    life.say(NEW_PLAN, at="2027-03-04T11:00")
    life.say("fine by me", sender="Ines", at="2027-03-04T11:05")
    async with using(life.home) as owner:
        await owner.press("enter", "e", *"sun 8pm")
        assert "Sat 6 Mar, 8 pm" in owner.line("→ Sun 7 Mar, 8 pm")
        await owner.press("tab", "ctrl+n", "enter", "enter")
        assert life.event(poker)["start"] == SATURDAY
        await owner.press("y")
        event = life.event(poker)
        assert (event["start"], event["location"], event["new"]) == (SUNDAY, "9 Birch Road", 0)
        assert event["evidence_at"]["location"] == "2027-03-04T11:00:00-05:00"
        assert "none flagged" in owner.screen

        await owner.press("u")
        assert "Undid" in owner.screen
    assert (life.event(poker)["start"], life.event(poker)["new"]) == (SATURDAY, 2)


async def test_a_discarded_correction_writes_nothing(life):
    poker = life.plan()
    life.say(NEW_PLAN)
    async with using(life.home) as owner:
        await owner.press("enter", "e", "ctrl+n", "enter", "n")
        assert "1 to review" in owner.screen
    assert (life.event(poker)["start"], life.event(poker)["new"]) == (SATURDAY, 1)


async def test_days_count_from_the_messages_date_and_two_messages_can_be_evidence(life):
    poker = life.plan()
    life.say("9 Birch Road from now on", at="2027-03-03T08:00")
    life.say("and make it tomorrow", at="2027-03-03T09:00")
    async with using(life.home) as owner:
        await owner.press("enter", "G", "space", "k", "space", "e", "ctrl+n", "tab", "ctrl+n")
        await owner.press("enter", "y")
    event = life.event(poker)
    assert event["start"] == "2027-03-04T20:00:00-05:00"
    assert event["evidence_at"]["location"] == "2027-03-03T08:00:00-05:00"
    assert event["evidence_at"]["start"] == "2027-03-03T09:00:00-05:00"


async def test_after_a_decision_the_next_flag_opens_and_undo_goes_back(life):
    poker, other = life.plan(), dentist(life)
    life.say("who has my ladder")
    life.say("Thank you", "Appointment")
    async with using(life.home) as owner:
        await owner.press("enter", "x")
        assert "Thank you" in owner.screen
        assert (life.event(poker)["new"], life.event(other)["new"]) == (0, 1)
        await owner.press("u")
        assert "my ladder" in owner.screen and life.event(poker)["new"] == 1
        await owner.press("full_stop", "x")
        assert "Plans" in owner.screen
    assert (life.event(poker)["new"], life.event(other)["new"]) == (1, 0)


async def test_nothing_changed_covers_only_what_was_in_view(life):
    poker = life.plan()
    for number in range(OPEN_MESSAGES + 5):
        life.say(f"chatter {number}.")
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("enter")
        shown = owner.screen.count("chatter")
        await owner.press("x")
        assert life.event(poker)["new"] == OPEN_MESSAGES + 5 - shown
        assert f"chatter {shown}." in owner.screen
        await owner.press("G", "x")
    left = [each["text"] for each in life.call("activity", event=poker)["messages"]]
    assert f"chatter {shown + 12}." in left


async def test_an_arrival_moves_no_cursor_loses_no_input_and_is_not_cleared(life):
    poker = life.plan()
    life.say(NEW_PLAN, at="2027-03-04T11:00")
    async with using(life.home) as owner:
        await owner.press("enter")
        life.say("sent earlier, but delayed", sender="Ines", at="2027-03-04T10:00")
        await owner.notice()
        assert "just arrived" in owner.line("Ines")
        assert owner.app.page.message.text == NEW_PLAN
        await owner.press("e", *"sun")
        life.say("or maybe Monday", sender="Theo")
        await owner.notice()
        await owner.press(*" 8pm", "enter", "y")
        assert "or maybe Monday" in owner.screen
    assert (life.event(poker)["start"], life.event(poker)["new"]) == (SUNDAY, 2)


async def test_a_new_flag_does_not_move_the_cursor_on_the_list(life):
    life.plan()
    dentist(life)
    async with using(life.home) as owner:
        life.clock.advance(60)
        life.say("Thank you", "Appointment")
        await owner.notice()
        assert "1 new" in owner.line("Dentist") and "Poker" in owner.line("▌")


@pytest.mark.parametrize(
    ("keys", "selected"), [([], "Dentist"), (["j", "k"], "Poker"), (["enter", "escape"], "Poker")]
)
async def test_what_is_collected_on_opening_is_selected_unless_the_owner_has_begun(
    life, keys, selected
):
    life.plan()
    dentist(life)
    async with using(life.home) as owner:
        await owner.press(*keys)
        life.say("moved!", "Appointment")
        await owner.notice()
        assert selected in owner.line("▌")


async def test_a_plan_that_changes_while_the_owner_types_is_not_overwritten_unseen(life):
    poker = life.plan()
    moved = life.say(NEW_PLAN)
    async with using(life.home) as owner:
        await owner.press("enter", "e", *"mon 7pm")
        life.correct(poker, moved, start=SUNDAY, location="9 Birch Road")
        await owner.press("enter", "y")
        assert "has changed" in owner.screen and "mon 7pm" in owner.screen
        assert life.event(poker)["start"] == SUNDAY
        await owner.press("enter", "y")
    event = life.event(poker)
    assert (event["start"], event["location"]) == ("2027-03-08T19:00:00-05:00", "9 Birch Road")


async def test_a_proposal_takes_two_keys(life):
    poker = life.plan()
    vague = life.say("let us do the other place")
    assert life.correct(poker, vague, location="77 Cedar Lane")["outcome"] == "proposed"
    async with using(life.home) as owner:
        assert "proposal" in owner.line("Poker")
        await owner.press("enter")
        assert "14 Alder St" in owner.line("→ 77 Cedar Lane")
        await owner.press("y")
    assert (life.event(poker)["location"], life.event(poker)["new"]) == ("77 Cedar Lane", 0)


async def test_what_only_the_assistant_checked_says_so_until_the_owner_has(life):
    poker = life.plan()
    life.call("review", messages=[life.say("bring chips")], event=poker)
    async with using(life.home) as owner:
        assert "unconfirmed" in owner.line("Poker")
        await owner.press("enter")
        assert "checked by the assistant, not yet confirmed" in owner.screen
        await owner.press("x")
    assert "not yet confirmed" not in life.brief()


async def test_a_series_asks_this_one_or_all(life):
    weekly(life)
    life.say("7 pm this time", "climbers")
    async with using(life.home) as owner:
        await owner.press("enter", "e", "ctrl+n", "enter")
        assert "Which dates? This one is Tue 9 Mar." in owner.screen
        await owner.press("y")
        assert starts(life) == ["03-09T19:00", "03-16T18:00"]
        await owner.press("u", "enter", "e", "ctrl+n", "enter", "s")
        assert starts(life) == ["03-09T19:00", "03-16T19:00"]


async def test_another_date_of_a_series_can_be_named(life):
    weekly(life)
    life.say("on the 16th we start at 5 pm", "climbers")
    async with using(life.home) as owner:
        await owner.press("enter", "e", *"5pm", "shift+tab")
        await owner.type("16 mar")
        await owner.press("enter", "y")
    assert starts(life) == ["03-09T18:00", "03-16T17:00"]


async def test_a_possible_link_shows_why_and_can_be_dismissed_or_accepted(life):
    poker = life.plan(people=["Jordan"])
    life.say("Poker on Saturday is off, Alder St is flooded", "Jordan (direct)")
    assert life.event(poker)["possible"] == 1
    async with using(life.home) as owner:
        assert "1 lead" in owner.line("Poker")
        await owner.press("enter")
        assert "poker" in owner.line("possibly related:").lower()
        await owner.press("d")
        assert (life.event(poker)["possible"], life.event(poker)["new"]) == (0, 0)
        await owner.press("u", "enter", "a")
    assert (life.event(poker)["possible"], life.event(poker)["new"]) == (0, 1)


async def test_one_key_makes_a_plan_from_a_message(life):
    life.say("Brunch on March 14 at 11 am, at Juniper Cafe?", "Ines", at="2027-03-04T09:00")
    async with using(life.home) as owner:
        await owner.press("tab", "enter", "plus", *"Brunch", "enter", "y")
    event = life.event("E1")
    assert (event["title"], event["location"]) == ("Brunch", "Juniper Cafe")
    assert event["start"] == "2027-03-14T11:00:00-04:00"
    assert event["evidence_at"]["start"] == "2027-03-04T09:00:00-05:00"


async def test_threads_are_cleared_muted_or_used_to_correct_a_plan(life):
    poker = life.plan()
    for thread, text in (("family", "heron!"), ("shop", "sale!"), ("Theo", "half past nine")):
        life.say(text, thread, sender=thread)
    async with using(life.home) as owner:
        await owner.press("tab", "slash", *"theo", "enter", "enter", "e", "enter")
        await owner.press(*"9:30", "enter", "y")
        assert life.event(poker)["start"] == "2027-03-06T21:30:00-05:00"
        await owner.press("M", "enter")
        assert life.call("brief")["unreviewed"] == 1
        await owner.press("u")
        assert life.call("brief")["unreviewed"] == 2
        await owner.press("x", "x")
    assert life.call("brief")["unreviewed"] == 0


async def test_an_edit_and_a_late_arrival_are_shown_as_such(life):
    life.plan()
    life.say("make it 9 pm", id="same", at="2027-03-04T08:00")
    life.say("make it 10 pm", id="same", edited_at=life.at("2027-03-04T11:59"))
    async with using(life.home) as owner:
        await owner.press("enter")
        assert "arrived" not in owner.screen
        assert "edited" in owner.line("11:59 am") and "was: make it 9 pm" in owner.screen
        await owner.press("escape")
        life.say("or make it 7 pm", at="2027-03-04T09:00")
        await owner.press("enter")
        assert "arrived 12 pm" in owner.line("9 am")


async def test_text_that_is_not_understood_is_explained_and_kept(life):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("e", *"soonish", "enter")
        assert "'soonish' is not a day or a time" in owner.screen
        assert owner.app.focused.value == "soonish"


async def test_chatter_that_flags_several_plans_is_read_once(life):
    poker = life.plan()
    quiz = life.plan("Quiz", SUNDAY, "Quiz on Sunday at 8 pm", at="2027-03-01T19:00")
    life.call("review", messages=["M2"])
    life.say("who has my ladder")
    async with using(life.home) as owner:
        await owner.press("enter")
        assert "also flag Quiz" in owner.screen
        await owner.press("X")
        assert "none flagged" in owner.screen
    assert (life.event(poker)["new"], life.event(quiz)["new"]) == (0, 0)


async def test_what_was_read_after_the_evidence_does_not_flag_anew(life):
    poker = life.plan(people=["Jordan"])
    life.say("Poker on Saturday has moved to 9 Birch Road", "Jordan (direct)")
    life.clock.advance(86400 / 2)
    life.say("ha", "Jordan (direct)", sender="Kim")
    async with using(life.home) as owner:
        await owner.press("enter", "e", "tab", "ctrl+n", "enter", "y")
    assert (life.event(poker)["location"], life.event(poker)["new"]) == ("9 Birch Road", 0)


async def test_a_bare_name_is_offered_as_a_place_but_not_filled_in(life):
    life.say("lets do Cafe Lune tomorrow 8pm", "Sam")
    async with using(life.home) as owner:
        await owner.press("tab", "enter", "plus", "tab", "tab")
        assert (owner.app.focused.name, owner.app.focused.value) == ("location", "")
        await owner.press("ctrl+n")
        assert owner.app.focused.value == "Cafe Lune"
