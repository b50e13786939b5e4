from typing import Annotated

import typer

from memcal_tui.cli import quick
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Sources")(ingest)


def ingest(
    name: Annotated[str, typer.Argument(help="A source's name, or all.")] = "all",
    due: Annotated[bool, typer.Option("--due", help="Only sources whose time has come.")] = False,
) -> None:
    """Collect now."""
    from memcal_tui.api.owner.source_admin import configured
    from memcal_tui.cli.collecting import ingest_now

    if not due:
        ingest_now(name)
    elif name == "all" or configured(Home(), name):
        quick.ingest_due(name)
