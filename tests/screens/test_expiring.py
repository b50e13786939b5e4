"""A disappearing message says so in the app, and leaves whatever shows it."""

from memcal_tui.clock import HOUR
from tests.support.driving import using

SAID = "the zanzibar lounge is shut"


async def test_it_is_marked_and_leaves_an_open_dialog_and_its_threads_row(life):
    life.say("who has the cards", sender="Sam")
    life.say(SAID, expires_at=life.clock.now() + HOUR)
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("tab", "enter")
        assert SAID in owner.screen and "disappears 1 pm" in owner.screen
        await owner.press("end", "enter")
        assert "M2" in owner.screen and SAID in owner.screen
        life.clock.advance(HOUR)
        owner.app.report_change()
        await owner.until("purged or expired")
        await owner.press("c")
        assert "zanzibar" not in owner.screen + owner.app.clipboard
        await owner.press("escape", "escape")
        assert "who has the cards" in owner.screen and "zanzibar" not in owner.screen


async def test_its_empty_place_among_later_messages_is_explained(life):
    life.plan()
    life.say(SAID, expires_at=life.clock.now() + HOUR)
    life.clock.advance(HOUR)
    life.say("who has the cards", sender="Sam")
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("enter")
        assert "who has the cards" in owner.screen and "purged or expired" in owner.screen
