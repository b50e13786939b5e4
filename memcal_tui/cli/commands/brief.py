from typing import Annotated

import typer

from memcal_tui.cli import quick


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(brief)


def brief(
    query: Annotated[str, typer.Argument(help="Also include the events that this names.")] = "",
    max_chars: Annotated[int | None, typer.Option(help="4,000 by default.")] = None,
) -> None:
    """Print the brief, as an assistant gets it."""
    quick.print_brief(query, max_chars)
