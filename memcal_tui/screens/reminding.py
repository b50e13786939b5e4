"""Opens the reminder form for an event or a loose end."""

from functools import partial

from memcal_tui.api.views import plan_view
from memcal_tui.screens.shell import Shell


async def remind(app: Shell, item_id: int) -> None:
    from memcal_tui.screens.publishing.reminder_form import ReminderForm

    if item := await app.attempt(partial(plan_view.any_item, app.home, item_id)):
        app.push_screen(ReminderForm(item.id, item.plan.title))
