from typing import Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(week)


def week(
    days: Annotated[int, typer.Option(min=1, max=366, help="How many, from today.")] = 7,
    as_json: AsJson = False,
) -> None:
    """Show the coming days, with the flags on them."""
    from memcal_tui.api.views import json_lists
    from memcal_tui.cli.output import print_json
    from memcal_tui.cli.print_events import print_days

    if as_json:
        print_json(json_lists.events(Home(), days))
    else:
        print_days(Home(), days)
