from typing import Annotated

import typer

from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(done)


def done(
    loose_ends: Annotated[list[str], typer.Argument(metavar="ID...", help="Such as L5.")],
    drop: Annotated[bool, typer.Option("--drop", help="It will not be done.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="It is open after all.")] = False,
) -> None:
    """Close a loose end."""
    from memcal_tui.cli import owner_writes

    if drop and reopen:
        raise Refusal("Give --drop or --reopen, not both.")
    owner_writes.close(Home(), loose_ends, "dropped" if drop else "open" if reopen else "done")
