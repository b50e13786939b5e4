from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(add)


def add(
    title: Annotated[str, typer.Argument(help="Such as Dinner.")],
    when: Annotated[str, typer.Option(help="Such as 'sun 8pm' or '12 mar 9-10:30'.")],
    where: Annotated[str | None, typer.Option(help="The place.")] = None,
    zone: Annotated[
        str | None, typer.Option(help="Where --when is the local time, such as Europe/London.")
    ] = None,
) -> None:
    """Add an event, on your word."""
    from memcal_tui.cli import owner_writes

    owner_writes.add(Home(), title, when, where, zone)
