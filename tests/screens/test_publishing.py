"""The forms for publishing, alerts and reminders."""

from memcal_tui.api.owner import publishing, reminders
from memcal_tui.screens.publishing.alerts_form import choose_alerts
from memcal_tui.screens.publishing.publish_form import choose_publishing
from memcal_tui.screens.publishing.reminder_form import ReminderForm
from tests.support.caldav import caldav_server
from tests.support.driving import using
from tests.support.servers import free_port


async def test_a_caldav_source_is_offered_and_one_key_publishes_beside_it(life):
    with caldav_server() as account:
        life.configure(
            f'[sources.cal]\nkind = "caldav"\nurl = "{account.url}"\nuser = "me"\n'
            f'password_command = "echo {account.password}"\n'
        )
        async with using(life.home) as owner:
            owner.app.run_worker(choose_publishing(owner.app))
            await owner.until(lambda: "Beside cal" in owner.screen, settled=False)
            await owner.press("enter")
            assert "Show it on your phone" in owner.screen
        life.plan()
        assert publishing.publish(life.home).written == 1


async def test_an_outlet_that_does_not_work_is_not_saved(life):
    async with using(life.home) as owner:
        owner.app.run_worker(choose_alerts(owner.app))
        await owner.until(lambda: "ntfy topic" in owner.screen, settled=False)
        await owner.press("tab")
        await owner.type(f"http://127.0.0.1:{free_port()}/plans")
        await owner.press("enter")
        assert "could not be reached" in owner.screen
    assert not life.home.config.has("alerts")


async def test_a_reminder_is_set_and_undone(life):
    life.plan()
    async with using(life.home) as owner:
        owner.app.push_screen(ReminderForm(1, "Poker"))
        await owner.settle()
        await owner.press("enter")
        assert reminders.reminder_words(life.home, 1) == "1 hour before"
        await owner.press("u")
    assert reminders.reminder_words(life.home, 1) == ""
