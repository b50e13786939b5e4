from typing import Annotated

import typer

from memcal_tui import ids
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command("open", rich_help_panel="Plans")(open_item)


def open_item(
    item: Annotated[
        str, typer.Argument(metavar="ID", help="An event, thread or message: E42, T9, M310.")
    ],
) -> None:
    """Show an event with its history and new activity, or a thread or message. Clears nothing."""
    from memcal_tui.cli import opening

    home, letter = Home(), item[:1].upper()
    if letter == "T":
        opening.print_thread(home, ids.number(item, "T"))
    elif letter == "M":
        opening.print_whole_message(home, ids.number(item, "M"))
    else:
        opening.print_event(home, item)
