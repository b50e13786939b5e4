"""Runs a dream in the background, while the owner goes on working."""

from memcal_tui.api.owner import backlog_catch_up, dreaming
from memcal_tui.errors import MemcalError
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.styled_text import good
from memcal_tui.text import counted


async def dream_now(app: Shell, *, catch_up: bool = False) -> None:
    def progress(step: str, share: float | None) -> None:
        app.dreaming = step, share
        app.report_change()

    def dream() -> tuple[list[dreaming.Run], int]:
        home, stop = app.home, app.background.stopping
        if catch_up:
            runs = list(backlog_catch_up.dreams(home, progress, stop))
        else:
            runs = [dreaming.dream(home, progress, stop)]
        return runs, sum(len(dreaming.changes_of(home, run)) for run in runs)

    try:
        runs, made = await app.background.read(dream)
        if app.current_mode == "dream":
            app.page.start_afresh()
        if runs[-1].error:
            raise MemcalError(runs[-1].error)
        read = counted(sum(run.reviewed for run in runs), "message")
        app.say((good("✓ "), f"Dream reviewed {read} and made {counted(made, 'change')}."))
    except MemcalError as error:
        app.complain(error)
    finally:
        app.dreaming = None
        app.report_change()
