"""The To do tab."""

from tests.support.driving import using
from tests.support.tracking import FRIDAY, MONDAY, listed, track


async def test_a_to_do_is_written_changed_done_and_undone(life):
    async with using(life.home) as owner:
        await owner.press("8")
        assert "Nothing to do" in owner.screen
        await owner.press("+")
        await owner.rattle("Send the form\tsoonish")
        await owner.press("enter")
        assert "not a day or a time" in owner.screen
        await owner.press("ctrl+u", *"fri", "enter")
        assert "Fri 5 Mar" in owner.line("Send the form  ")
        await owner.press("e", "tab")
        await owner.type("mon")
        await owner.press("enter", "x")
        assert (listed(life), listed(life, closed=True)["L1"]["due"]) == ({}, MONDAY)
        await owner.press("u")
        assert list(listed(life)) == ["L1"]


async def test_an_unsettled_plan_becomes_an_event_that_watches_its_thread(life):
    track(life, "dinner next week?", "Dinner with Robin", "unsettled")
    async with using(life.home) as owner:
        await owner.press("8", "m")
        await owner.type("tue 7pm")
        await owner.press("enter")
        assert "became E2" in owner.screen
        life.say("can't wait", "flat", "Robin")
        assert (life.event("E2")["start"], life.event("E2")["new"]) == (
            "2027-03-09T19:00:00-05:00",
            1,
        )
        await owner.press("u")
        assert (life.call("events")["events"], list(listed(life))) == ([], ["L1"])


async def test_enter_opens_the_messages_behind_its_flag(life):
    track(life, due=FRIDAY)
    life.say("Monday is fine for the lease", "flat", "Robin")
    async with using(life.home) as owner:
        await owner.press("8", "enter")
        assert "Monday is fine for the lease" in owner.screen
