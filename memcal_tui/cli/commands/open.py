import re
from typing import Annotated

import typer

from memcal_tui import ids
from memcal_tui.cli.json_option import AsJson
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import one_line

_SHOWN = 20


def register(app: typer.Typer) -> None:
    app.command("open", rich_help_panel="Plans")(open_item)


def open_item(
    item: Annotated[str, typer.Argument(metavar="ID", help="Such as E42, L5, T9, M310 or N3.")],
    as_json: AsJson = False,
) -> None:
    """Show an event or loose end with its history and news, or a thread, message or note."""
    from memcal_tui.api.views import json_lists, message_view, note_view
    from memcal_tui.cli import print_archive, print_events, print_notes
    from memcal_tui.cli.output import print_json

    if not re.match(r"\s*[ELTMN][0-9]", item, re.IGNORECASE):
        raise Refusal(
            f"'{one_line(item, 40)}' cannot be opened. Give an id such as E42, L5, T9, M310 or N3. "
            "'memcal search' finds words, and 'memcal log C17' shows a change."
        )
    home, letter = Home(), item.strip()[:1].upper()
    if letter == "T":
        page = message_view.thread_end(home, ids.number(item, "T"), _SHOWN)
        if as_json:
            print_json(json_lists.messages(home, page))
        else:
            print_archive.print_page(home.clock, page)
    elif letter == "N":
        if as_json:
            note = note_view.details(home, ids.number(item, "N")).note
            print_json(json_lists.notes(home, [note])["notes"][0])
        else:
            print_notes.print_note(home, ids.number(item, "N"))
    elif letter == "M":
        message = message_view.whole(home, ids.number(item, "M"))
        if as_json:
            print_json(json_lists.message(home, message))
        else:
            print_archive.print_message(home.clock, message)
    elif as_json:
        print_json(json_lists.item(home, item))
    else:
        print_events.print_item(home, item, _SHOWN)
