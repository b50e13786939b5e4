from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Dream")(undo)


def undo(
    change: Annotated[
        str | None, typer.Argument(help="Such as C17, from 'memcal log'. By default, your last.")
    ] = None,
) -> None:
    """Reverse a change. Dream does not make it again from the same evidence."""
    from memcal_tui import ids
    from memcal_tui.cli.print_changes import conclude
    from memcal_tui.errors import Refusal
    from memcal_tui.memory.changes import change_history
    from memcal_tui.memory.items import decisions

    home = Home()
    number = None if change is None else ids.number(change, "C")
    if number == 0:
        raise Refusal("There is no change C0. List them with 'memcal log'.")
    made = change_history.entry(home.db, decisions.undo(home, number))
    assert made.target
    conclude(home, made.id, f"Undid C{made.target}.", made.target)
