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
    from memcal_tui.api.owner import owner_actions
    from memcal_tui.api.steps import update_journal
    from memcal_tui.api.views import change_view
    from memcal_tui.cli.print_changes import conclude
    from memcal_tui.errors import Refusal

    home = Home()
    change_id = None if change is None else ids.number(change, "C")
    if change_id == 0:
        raise Refusal("There is no change C0. List them with 'memcal log'.")
    made = change_view.load(home, owner_actions.undo_change(home, change_id))
    conclude(home, made.id, f"Undid C{made.target}.", made.target)
    # It may have restricted a note again, which must leave the journal's files at once.
    for remark in update_journal(home):
        print(remark)
