from typing import Annotated

import typer

from memcal_tui.cli import quick
from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Sources")(ingest)


def ingest(
    name: Annotated[str, typer.Argument(help="A source's name, or all.")] = "all",
    due: Annotated[bool, typer.Option("--due", help="Only sources whose time has come.")] = False,
) -> None:
    """Collect now."""
    from memcal_tui.cli.collecting import collect_now
    from memcal_tui.service.sources import configured

    home = Home()
    if name != "all" and configured(home, name).paused and not due:
        raise Refusal(f"{name} is paused. Run 'memcal source resume {name}' first.")
    names = [
        n for n, source in home.config.sources.items() if name in ("all", n) and not source.paused
    ]
    if due:
        quick.ingest_due(name)
    elif names:
        collect_now(home, names)
    else:
        print("There is no source to collect. Add one with 'memcal source add'.")
