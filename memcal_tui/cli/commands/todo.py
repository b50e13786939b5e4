from typing import Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.errors import Refusal
from memcal_tui.home import Home

_CLOSED_SHOWN = 50


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(todo)


def todo(
    title: Annotated[str | None, typer.Argument(help="With none, list the loose ends.")] = None,
    due: Annotated[str | None, typer.Option(help="Such as 'fri' or '12 mar 5pm'.")] = None,
    remind: Annotated[
        str | None, typer.Option(help="Such as 'thu 6pm' or 'the day before'.")
    ] = None,
    who: Annotated[str | None, typer.Option(help="Who asked, or whom you wait for.")] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="You are waiting for it.")] = False,
    closed: Annotated[bool, typer.Option("--closed", help="List closed ones too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Open a to-do, or list your loose ends."""
    from memcal_tui.api.views import json_lists
    from memcal_tui.cli import output, owner_writes, print_events

    if title is not None:
        if closed or as_json:
            raise Refusal("--closed and --json are for listing. Leave them or the title out.")
        owner_writes.todo(Home(), title, due, remind, who, waiting)
    elif due or remind or who or waiting:
        raise Refusal("Give a title, as in: memcal todo 'Send the form' --due fri")
    elif as_json:
        output.print_json(json_lists.loose_ends(Home(), closed=closed))
    else:
        print_events.print_loose_ends(Home(), _CLOSED_SHOWN * closed)
