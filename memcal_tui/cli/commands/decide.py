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
    from memcal_tui.cli import owner_writes

    owner_writes.confirm(Home(), change)


def reject(change: _Change) -> None:
    """Refuse a change. The old values come back, and its messages flag again."""
    from memcal_tui.api.owner import owner_actions
    from memcal_tui.cli.print_changes import conclude

    home, change_id = Home(), ids.number(change, "C")
    conclude(home, owner_actions.reject(home, change_id), f"Rejected C{change_id}.", change_id)


def review(
    messages: Annotated[list[str] | None, typer.Argument(help="Such as M310 M311.")] = None,
    event: Annotated[
        str | None, typer.Option(help="Only for this item: E3, L5. By default, for all.")
    ] = None,
) -> None:
    """Say that these messages change nothing.

    With an event and no messages, say that you have checked it against what went unread.
    """
    from memcal_tui.api.owner import owner_actions
    from memcal_tui.api.views import change_view, plan_view
    from memcal_tui.cli.output import say
    from memcal_tui.cli.print_changes import conclude

    home = Home()
    message_ids = [ids.number(message, "M") for message in messages or ()]
    event_id = None if event is None else plan_view.resolve_id(home, event)
    scope = change_view.public_id(home, event_id) if event_id else "every plan"
    if message_ids:
        if change_id := owner_actions.review(home, message_ids, event_id):
            count = counted(len(change_view.load(home, change_id).covers), "message")
            conclude(home, change_id, f"No change: {count} reviewed for {scope}.")
        else:
            say(f"Already reviewed for {scope}. Nothing was changed.")
    elif event_id is None:
        raise Refusal("Name the messages, such as M310, or an event with --event E3.")
    elif change_id := owner_actions.review_holes(home, event_id):
        conclude(home, change_id, f"Checked {scope} against what went unread.")
    else:
        say(f"Nothing behind {scope} went unread. Nothing was changed.")
    if event_id and plan_view.current_flag(home, event_id).kind not in ("checked", "calm"):
        say((f"{scope} is still flagged. 'memcal open {scope}' shows why.", "yellow"))
