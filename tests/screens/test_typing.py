"""What the owner types for a text box never runs as keys."""

import pytest

from tests.support.driving import using


@pytest.fixture
def reviewed(life):
    """Poker, with a message on which the owner is about to decide."""
    poker = life.plan()
    life.say("who brings pizza?")
    return poker


@pytest.mark.parametrize("opener", ["/", "3"])
async def test_search_takes_the_text_from_a_thread_that_it_opened(life, reviewed, opener):
    async with using(life.home) as owner:
        await owner.press("enter", "x", "3", *"poker", "enter", "enter")
        assert "Messages: poker group" in owner.screen
        await owner.press(opener, *"pizza")
        assert owner.app.focused.value == "pizza"
    assert life.event(reviewed)["new"] == 0


@pytest.mark.parametrize("opener", ["/", "3", ":", "e", "+"])
async def test_text_typed_before_its_box_has_opened_goes_into_the_box(life, reviewed, opener):
    async with using(life.home) as owner:
        await owner.press("enter", "x")
        await owner.rattle(f"{opener}quiz sun")
        assert owner.app.focused.value == "quiz sun"
    assert life.event(reviewed)["new"] == 0


async def test_search_asks_for_typing_only_while_its_box_has_the_focus(life):
    async with using(life.home) as owner:
        await owner.press("3")
        assert "Type to search" in owner.screen
        await owner.press("escape")
        assert "Type to search" not in owner.screen and "/ searches" in owner.screen


async def test_text_typed_right_behind_tab_goes_into_the_next_field(life, reviewed):
    async with using(life.home) as owner:
        await owner.press("e")
        await owner.rattle("sun\tBlue Door")
        form = owner.app.screen
        assert (form.typed("when"), form.typed("location")) == ("sun", "Blue Door")
