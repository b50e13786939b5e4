"""Sets the reminder of an event or loose end."""

from functools import partial

from memcal_tui.api.owner import reminders
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.text import one_line

_OFFERS = ("1 hour before", "1 day before", "tomorrow 9am", "off")


class ReminderForm(Form):
    def __init__(self, item_id: int, title: str) -> None:
        field = Field("when", "When", _OFFERS[0], "30 min before, or fri 9am", _OFFERS)
        super().__init__(f"Remind me of {one_line(title, 50)}", [], [field])
        self._item_id = item_id

    async def submit(self) -> bool:
        job = partial(reminders.set_reminder, self.home, self._item_id, self.typed("when"))
        words, undo = await self.memcal.background.write(job)
        done = f"Reminder: {words}." if words else "It has no reminder now."
        await self.memcal.carry_out(lambda: None, done, undo)
        return True
