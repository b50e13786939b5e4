"""Connects an assistant: shows what will change and what it can read, asks, then tries it."""

from functools import partial
from pathlib import Path

from memcal_tui.assistants import connect
from memcal_tui.assistants.connect import SetupPlan, Target
from memcal_tui.errors import MemcalError
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.sheet import BLANK, Line, Prose
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.styled_text import bold, dim, good, info


async def connect_assistant(app: Shell) -> None:
    if app.keeps_nothing():
        return
    hosts = [(host, name, "") for host, name in connect.HOSTS.items()]
    if not (host := await choose(app, "Connect an assistant", hosts)):
        return
    reaches = [(False, "Only in this project", str(Path.cwd())), (True, "In every project", "")]
    everywhere = host in connect.CHAT_HOSTS or await choose(
        app, "Where should it get your plans?", reaches
    )
    if everywhere is None:
        return
    home, name, work = app.home, connect.HOSTS[host], app.background
    try:
        target = await work.read(partial(connect.target, home, host, everywhere=everywhere))
        plan = await work.read(partial(connect.plan, home, target))
        lines = [Prose(plan.reads), BLANK, *_edits(plan)]
        question = Ask(f"Connect {name}?", lines, confirm="Connect", reject="Do not")
        if plan.edits and await app.push_screen_wait(question) != "confirm":
            return
        await work.write(partial(connect.apply, home, plan))
        app.say(info(f"↻ Trying the connection to {name}…"))
        worked = await work.read(partial(connect.try_out, home, target))
    except MemcalError as error:
        app.complain(error)
        return
    app.say((good("✓ "), f"{name} is connected {target.reach}."))
    report: list[Line] = [
        *(Prose(line, good("✓ ")) for line in worked),
        BLANK,
        Prose(plan.afterwards),
    ]
    app.push_screen(Ask(f"{name} is connected", report))


async def disconnect(app: Shell, target: Target) -> None:
    name = connect.HOSTS[target.host]
    if plan := await app.attempt(partial(connect.plan, app.home, target, connecting=False)):
        lines = [Prose("What was archived stays."), BLANK, *_edits(plan)]
        question = Ask(f"Disconnect {name}?", lines, confirm="Disconnect", reject="Keep")
        if await app.push_screen_wait(question) == "confirm":
            await app.decide(partial(connect.apply, app.home, plan), f"Disconnected {name}.")


def _edits(plan: SetupPlan) -> list[Line]:
    return [
        line
        for edit in plan.edits
        for line in (Prose(bold(str(edit.path))), Prose(dim(edit.summary), "  "))
    ]
