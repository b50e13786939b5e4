"""What counts as seen, and what must not be hidden."""

import pytest

from tests.support.driving import using
from tests.support.life import NEW_PLAN, OLD_PLAN, SATURDAY

SMALL = (80, 24)


async def test_a_message_that_could_fit_is_not_cleared_half_read(life):
    poker = life.plan()
    life.say("one\ntwo\nthree")
    life.say("\n".join([*(f"point {n}" for n in range(10)), "the last one"]))
    async with using(life.home, size=SMALL) as owner:
        await owner.press("enter")
        assert "point 5" in owner.screen and "the last one" not in owner.screen
        await owner.press("x")
        assert life.event(poker)["new"] == 1 and "the last one" in owner.screen
        await owner.press("x")
    assert life.event(poker)["new"] == 0


@pytest.mark.parametrize("size", [SMALL, (140, 40)])
async def test_alerts_share_one_toast_that_hides_no_message(life, size):
    life.plan()
    for title in ("Choir", "Yoga", "Quiz"):
        life.plan(title, "2027-03-05T20:00:00-05:00", f"{title} on Friday at 8 pm", title)
    async with using(life.home, size=size) as owner:
        await owner.press("enter")
        for thread in ("Choir", "Yoga", "Quiz"):
            life.say(f"{thread} is cancelled", thread)
        await owner.notice()
        await owner.until("3 plans may have changed")
        (toast,) = owner.app.screen.query("Toast")
        assert not toast.region.overlaps(owner.app.page.panes["messages"].content_region)
        assert "Sources" in owner.screen.splitlines()[0]


async def test_a_refusal_is_shown_whole_and_hides_nothing(life):
    async with using(life.home, size=(50, 24)) as owner:
        await owner.press("u")
        assert "Not done: You have made no change" in owner.screen and "C17." in owner.screen
        assert not owner.app._notifications


async def test_a_change_to_confirm_does_not_hide_newer_messages(life):
    poker = life.plan()
    life.correct(poker, life.say(NEW_PLAN), location="9 Birch Road")
    life.say("who has my ladder")
    async with using(life.home, size=SMALL) as owner:
        assert "1 new, to confirm" in owner.line("Poker")


async def test_confirming_says_that_more_lies_behind_the_change(life):
    poker = life.plan()
    moved, rest = life.say(NEW_PLAN), [life.say(f"chatter {n}") for n in range(12)]
    life.correct(poker, moved, reviewed=rest, location="9 Birch Road")
    async with using(life.home, size=SMALL) as owner:
        await owner.press("enter")
        assert "more messages behind this change" in owner.screen
        await owner.press(*"j" * 12)
        assert "behind this change" not in owner.screen


async def test_an_added_plan_is_shown_once_with_its_evidence_in_view(life):
    evidence = life.quoting(life.say(OLD_PLAN))
    values = {"title": "Poker", "start": SATURDAY, "location": "14 Alder St", "people": ["Jordan"]}
    life.call("add", evidence=evidence, **values)
    async with using(life.home, size=SMALL) as owner:
        await owner.press("enter")
        assert owner.screen.count("Sat 6 Mar, 8 pm") == 1 and f"“{OLD_PLAN}”" in owner.screen


@pytest.mark.parametrize(("reply", "left"), [("I am in", 0), ("and a hike on Friday?", 1)])
async def test_a_new_plan_covers_the_replies_seen_unless_they_name_a_time(life, reply, left):
    life.say("Brunch on March 14 at 11 am, at Juniper Cafe?", "friends", at="2027-03-04T09:00")
    life.say(reply, "friends", sender="Theo")
    async with using(life.home) as owner:
        await owner.press("tab", "enter", "plus", *"Brunch", "enter", "y")
    assert (life.event("E1")["new"], life.call("brief")["unreviewed"]) == (left, left)


async def test_going_back_midway_selects_what_still_waits(life):
    life.plan()
    life.plan("Opera", "2027-03-13T19:00:00-05:00", "Opera on March 13 at 7 pm", "tickets")
    life.say("bring chips")
    life.say("row F", "tickets")
    async with using(life.home) as owner:
        await owner.press("enter", "x", "escape")
        assert "Opera" in owner.line("▌")


async def test_a_short_window_still_shows_a_plan_and_its_message(life):
    life.plan(people=["Jordan"])
    life.correct("E1", life.say(NEW_PLAN), location="9 Birch Road")
    life.say("hello", "other", source="mail")
    async with using(life.home, size=(70, 14)) as owner:
        assert "Poker" in owner.line("▌")
        await owner.press("enter")
        assert NEW_PLAN in owner.line("▌")
