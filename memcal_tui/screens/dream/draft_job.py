"""Asks the model about one thread in the background, while the owner goes on working."""

from functools import partial

from memcal_tui.api.owner import dreaming
from memcal_tui.errors import MemcalError
from memcal_tui.screens.dream.model_form import choose_model
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.styled_text import Key, good, info
from memcal_tui.text import counted


async def draft(app: Shell, thread: int) -> None:
    home = app.home
    try:
        if not await app.background.read(partial(dreaming.model, home)):
            await choose_model(app, "A draft needs a model. Choose one, then ask again.")
            return
        app.say(info(f"↻ Asking the model about T{thread}…"))
        job = partial(dreaming.draft_correction, home, thread, app.background.stopping)
        proposals = await app.background.read(job)
    except MemcalError as error:
        app.complain(error)
        return
    waiting = (counted(len(proposals), "proposal"), " drafted. ", Key("confirm"), " applies one.")
    app.say((good("✓ "), waiting if proposals else "The model found no change to propose."))
    app.report_change()
