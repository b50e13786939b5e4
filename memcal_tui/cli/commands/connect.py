from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from memcal_tui.home import Home

if TYPE_CHECKING:
    from memcal_tui.assistants.connect import SetupPlan

Host = Annotated[str, typer.Argument(help="claude-code, codex, gemini, hermes or openclaw.")]
Everywhere = Annotated[
    bool, typer.Option("--everywhere", help="In every project, not just the current one.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Owners = Annotated[
    list[str] | None,
    typer.Option("--owner", help="For Hermes and OpenClaw: you in chats, as telegram:123456789."),
]


def register(app: typer.Typer) -> None:
    for command in (connect, disconnect):
        app.command(rich_help_panel="Assistants")(command)


def connect(
    host: Host, everywhere: Everywhere = False, owners: Owners = None, yes: Yes = False
) -> None:
    """Give an assistant a brief on every turn, and the tools. Shows the changes and asks first."""
    from memcal_tui.assistants import connect as connecting
    from memcal_tui.cli.output import require_yes, say

    home = Home()
    target = connecting.target(home, host, everywhere=everywhere, owners=owners or None)
    plan, name = connecting.plan(home, target), connecting.HOSTS[host]
    if plan.edits:
        _show(plan)
        say(f"\n{plan.reads}\n")
        require_yes(f"Connect {name}?", already=yes)
    connecting.apply(home, plan)
    for line in connecting.try_out(home, target):
        say(line)
    say((f"{name} is {'' if plan.edits else 'already '}connected {target.reach}.", "bold"))
    if plan.edits:
        say(plan.afterwards)


def disconnect(host: Host, everywhere: Everywhere = False, yes: Yes = False) -> None:
    """Take memcal out of an assistant's settings. What was archived stays."""
    from memcal_tui.assistants import connect as connecting
    from memcal_tui.cli.output import require_yes, say

    home = Home()
    target = connecting.target(home, host, everywhere=everywhere)
    plan, name = connecting.plan(home, target, connecting=False), connecting.HOSTS[host]
    if plan.edits:
        _show(plan)
        require_yes(f"Disconnect {name}?", already=yes)
    connecting.apply(home, plan)
    where = "" if host in connecting.CHAT_HOSTS else f" {target.reach}"
    say((f"{name} {'is no longer' if plan.edits else 'was not'} connected{where}.", "bold"))
    for other in connecting.status(home):
        if other.target.host == host:
            say(f"It is still connected {other.target.reach}.")


def _show(plan: "SetupPlan") -> None:
    from memcal_tui.cli.output import say

    for path, edits in groupby(plan.edits, key=lambda edit: edit.path):
        say((str(path), "bold"), *(f"\n  {edit.summary}" for edit in edits))
