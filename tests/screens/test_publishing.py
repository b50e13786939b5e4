"""The forms for publishing, alerts and reminders."""

import pytest

from memcal_tui.api.owner import publishing, reminders
from memcal_tui.errors import MemcalError
from memcal_tui.memory.events.event_write import Write, write
from tests.support.caldav import caldav_server
from tests.support.driving import using
from tests.support.invitations import Routes, copy
from tests.support.life import SUNDAY
from tests.support.servers import free_port


async def test_a_caldav_source_is_offered_and_one_key_publishes_beside_it(life):
    with caldav_server() as account:
        life.configure(
            f'[sources.cal]\nkind = "caldav"\nurl = "{account.url}"\nuser = "me"\n'
            f'password_command = "echo {account.password}"\n'
        )
        async with using(life.home) as owner:
            await owner.press("P")
            assert "Beside cal" in owner.screen
            await owner.press("enter")
            assert "Show it on your phone" in owner.screen
        life.plan()
        assert publishing.publish(life.home).written == 1


async def test_an_outlet_that_does_not_work_is_not_saved(life):
    async with using(life.home) as owner:
        await owner.press("A", "tab")
        await owner.type(f"http://127.0.0.1:{free_port()}/plans")
        await owner.press("enter")
        assert "could not be reached" in owner.screen
    assert not life.home.config.has("alerts")


async def test_a_reminder_is_set_and_undone(life):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("r", "enter")
        assert reminders.reminder_words(life.home, 1) == "1 hour before"
        await owner.press("u")
    assert reminders.reminder_words(life.home, 1) == ""


async def test_the_app_names_an_outdated_own_calendar_and_a_failing_publisher(life):
    Routes(life).load(copy(6))
    write(life.home, Write(writer="owner", event=1, values={"start": SUNDAY}))
    life.configure('[publish]\nkind = "file"\npath = "config.toml"\n')
    with pytest.raises(MemcalError):
        publishing.publish(life.home)
    assert "Your own calendar still has the old time: Sat 6 Mar, 3 pm." in life.brief()
    async with using(life.home, size=(160, 40)) as owner:
        assert "Your own calendar still has the old time" in owner.screen
        assert "Publishing is failing" in owner.screen


async def test_the_forms_for_an_account_and_a_file(life, tmp_path):
    async with using(life.home) as owner:
        await owner.press("P", "enter", "enter")
        assert "Give the server" in owner.screen
        await owner.press("escape", "P", "j", "enter", "ctrl+u")
        await owner.type(str(tmp_path / "plans.ics"))
        await owner.press("enter")
    assert publishing.where(life.home) == str(tmp_path / "plans.ics")
