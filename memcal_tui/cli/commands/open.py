from typing import Annotated

import typer

from memcal_tui import ids
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command("open", rich_help_panel="Plans")(open_item)


def open_item(
    item: Annotated[str, typer.Argument(metavar="ID", help="Such as E42, T9, M310 or N3.")],
) -> None:
    """Show an event with its history and new activity, or a thread, message or note."""
    from memcal_tui.cli import print_events

    home, letter = Home(), item[:1].upper()
    if letter == "T":
        print_events.print_thread(home, ids.number(item, "T"))
    elif letter == "N":
        from memcal_tui.cli.commands import note

        note.show(item)
    elif letter == "M":
        print_events.print_whole_message(home, ids.number(item, "M"))
    else:
        print_events.print_event(home, item)
