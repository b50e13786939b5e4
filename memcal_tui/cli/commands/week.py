from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(week)


def week(
    days: Annotated[int, typer.Option(min=1, max=366, help="How many, from today.")] = 7,
) -> None:
    """Show the coming days, with the flags on them."""
    from memcal_tui.cli.print_events import print_days

    print_days(Home(), days)
