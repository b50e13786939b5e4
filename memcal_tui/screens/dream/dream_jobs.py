"""Runs a dream or a draft in the background, while the owner goes on working."""

from functools import partial

from memcal_tui.api.owner import dreaming
from memcal_tui.errors import MemcalError
from memcal_tui.screens.dream.model_form import choose_model
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.styled_text import Key, good, info
from memcal_tui.text import counted


async def dream_now(app: Shell) -> None:
    def progress(step: str, share: float | None) -> None:
        app.dreaming = step, share
        app.report_change()

    home = app.home
    try:
        job = partial(dreaming.dream, home, progress, app.background.stopping)
        run = await app.background.read(job)
        made = await app.background.read(partial(dreaming.changes_of, home, run))
        if app.current_mode == "dream":
            app.page.start_afresh()
        if run.error:
            raise MemcalError(run.error)
        read = counted(run.reviewed, "message")
        app.say((good("✓ "), f"Dream reviewed {read} and made {counted(len(made), 'change')}."))
    except MemcalError as error:
        app.complain(error)
    finally:
        app.dreaming = None
        app.report_change()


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
