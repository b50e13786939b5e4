from typing import Annotated

import typer

from memcal_tui import ids
from memcal_tui.home import Home

_SHOWN = 20


def register(app: typer.Typer) -> None:
    app.command("open", rich_help_panel="Plans")(open_item)


def open_item(
    item: Annotated[str, typer.Argument(metavar="ID", help="Such as E42, T9, M310 or N3.")],
) -> None:
    """Show an event with its history and new activity, or a thread, message or note."""
    from memcal_tui.api.views import message_view
    from memcal_tui.cli import print_archive, print_events, print_notes

    home, letter = Home(), item[:1].upper()
    if letter == "T":
        page = message_view.thread_end(home, ids.number(item, "T"), _SHOWN)
        print_archive.print_page(home.clock, page)
    elif letter == "N":
        print_notes.print_note(home, ids.number(item, "N"))
    elif letter == "M":
        print_archive.print_message(home.clock, message_view.whole(home, ids.number(item, "M")))
    else:
        print_events.print_event(home, item, _SHOWN)
