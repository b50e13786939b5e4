"""The owner's decisions, as in the app."""

from typing import Annotated

import typer

from memcal_tui import ids
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import counted

_Change = Annotated[str, typer.Argument(help="Such as C17, from 'memcal open' or 'memcal log'.")]


def register(app: typer.Typer) -> None:
    for command in (confirm, reject, review):
        app.command(rich_help_panel="Plans")(command)


def confirm(change: _Change) -> None:
    """Apply a proposal, or stand behind a change that is already applied."""
    from memcal_tui.cli.print_changes import conclude
    from memcal_tui.memory.items import decisions

    home, change_id = Home(), ids.number(change, "C")
    conclude(home, decisions.confirm(home, change_id), f"Confirmed C{change_id}.", change_id)


def reject(change: _Change) -> None:
    """Refuse a change. The old values come back, and its messages flag again."""
    from memcal_tui.cli.print_changes import conclude
    from memcal_tui.memory.items import decisions

    home, change_id = Home(), ids.number(change, "C")
    conclude(home, decisions.reject(home, change_id), f"Rejected C{change_id}.", change_id)


def review(
    messages: Annotated[list[str] | None, typer.Argument(help="Such as M310 M311.")] = None,
    event: Annotated[
        str | None, typer.Option(help="Only for this event. By default, for all and the backlog.")
    ] = None,
) -> None:
    """Say that these messages change nothing.

    With an event and no messages, say that you have checked it against what went unread.
    """
    from memcal_tui.cli.output import say
    from memcal_tui.cli.print_changes import conclude
    from memcal_tui.flags import counts
    from memcal_tui.memory import events
    from memcal_tui.memory.changes import change_history
    from memcal_tui.memory.items import reviewing as reviews

    home = Home()
    message_ids = [ids.number(message, "M") for message in messages or ()]
    event_id = None if event is None else events.resolve(home.db, event)[0].id
    scope = f"E{event_id}" if event_id else "every plan"
    if message_ids:
        if change_id := reviews.review(home, "owner", message_ids, event_id):
            count = counted(len(change_history.entry(home.db, change_id).covers), "message")
            conclude(home, change_id, f"No change: {count} reviewed for {scope}.")
        else:
            say(f"Already reviewed for {scope}. Nothing was changed.")
    elif event_id is None:
        raise Refusal("Name the messages, such as M310, or an event with --event E3.")
    elif change_id := reviews.review_holes(home, event_id):
        conclude(home, change_id, f"Checked {scope} against what went unread.")
    else:
        say(f"Nothing behind {scope} went unread. Nothing was changed.")
    flags = counts.by_item(home.db, home.clock.now()).get(event_id or 0)
    if flags and flags.raised:
        say((f"{scope} is still flagged. 'memcal open {scope}' shows why.", "yellow"))
