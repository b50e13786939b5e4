from typing import Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Dream")(log)


def log(
    subject: Annotated[
        str | None, typer.Argument(help="Only this item, note or change: E42, L5, N3, C17.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 20,
    dream: Annotated[bool, typer.Option("--dream", help="Only dream's changes.")] = False,
    reviews: Annotated[bool, typer.Option("--reviews", help="Reviews too.")] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Delete the Git journal and make it from the log.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List changes, newest first, and bring the Git journal up to date."""
    from memcal_tui.api.steps import update_journal
    from memcal_tui.api.views import change_view, json_lists
    from memcal_tui.cli.output import print_json, say
    from memcal_tui.cli.print_changes import print_change

    home = Home()
    entries = change_view.listed(home, subject, limit, dream=dream, reviews=reviews)
    if as_json:
        remarks = update_journal(home, rebuild=rebuild)
        print_json(json_lists.changes(home, entries) | {"remarks": remarks})
        return
    for entry in entries:
        print_change(home, entry)
    if not entries:
        say("No changes.")
    for remark in update_journal(home, rebuild=rebuild):
        say((remark, "yellow"))
