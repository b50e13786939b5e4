from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(remind)


def remind(
    item: Annotated[str, typer.Argument(help="An event or loose end, such as E42 or L5.")],
    when: Annotated[list[str], typer.Argument(help="'1 hour before', 'fri 9am' or 'off'.")],
) -> None:
    """Set the reminder of an event or loose end."""
    from memcal_tui.api.owner.reminders import item_named, set_reminder
    from memcal_tui.cli.output import say
    from memcal_tui.engine.supervisor import is_running

    home, name = Home(), item.strip().upper()
    words = set_reminder(home, item_named(home, name), " ".join(when)).words
    say(f"Reminder for {name}: {words}." if words else f"{name} has no reminder now.")
    if words and not is_running(home):
        say(("It comes only while 'memcal' or 'memcal serve' runs.", "yellow"))
