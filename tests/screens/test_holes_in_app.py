"""Holes, past flags and a source's settings, as the owner meets them."""

import pytest

from memcal_tui.clock import DAY
from tests.support.driving import using


def with_hole(life):
    event = life.plan()
    life.deliver(unreadable=["poker group"])
    return event


@pytest.mark.parametrize("keys", [["x"], ["enter", "x"]])
async def test_one_key_reviews_a_hole_and_another_undoes_that(life, keys):
    event = with_hole(life)
    async with using(life.home) as owner:
        await owner.press(*keys[:-1])
        assert "could not be read" in owner.screen and "I checked it" in owner.screen
        assert life.event(event)["holes"]
        await owner.press("x")
        assert life.event(event)["holes"] == []
        await owner.press("u")
        assert life.event(event)["holes"]


async def test_reviewing_messages_leaves_the_hole_for_a_second_key(life):
    event = with_hole(life)
    life.say("lol")
    async with using(life.home) as owner:
        await owner.press("enter", "x")
        assert life.event(event)["new"] == 0 and life.event(event)["holes"]
        await owner.press("x")
    assert life.call("events", flagged=True)["events"] == []


async def test_a_past_plans_flag_can_be_read_and_cleared(life):
    event = life.plan()
    life.say("Postponed to the 20th")
    life.clock.advance(10 * DAY)
    async with using(life.home) as owner:
        assert "1 lead" in owner.line("Poker")
        await owner.press("enter")
        assert "Postponed to the 20th" in owner.screen
        await owner.press("x")
    assert life.event(event)["new"] == 0


async def test_settings_are_tested_before_they_are_saved(life, tmp_path):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("7", "e")
        await owner.type(str(tmp_path / "later"))
        await owner.press("enter")
        assert "✗" in owner.screen and "later" not in life.home.config_path.read_text()
        (tmp_path / "later").mkdir()
        await owner.press("tab", *"me=Robin", "enter")
    settings = life.home.config.sources["chat"].settings
    assert settings == {"path": str(tmp_path / "later"), "me": "Robin"}
    assert "not watched" in life.brief()


async def test_a_key_in_sources_reviews_what_was_set_aside(life):
    life.plan()
    life.deliver(set_aside=["line 3 is not JSON"])
    async with using(life.home) as owner:
        await owner.press("7", "x")
        assert "any of its plans" not in life.brief()
        await owner.press("u")
    assert "any of its plans" in life.brief()
