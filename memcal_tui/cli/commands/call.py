from typing import Annotated

import typer

from memcal_tui.cli import quick


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Assistants")(call)


def call(
    method: Annotated[str, typer.Argument(help="A socket method, such as brief or events.")],
    parameters: Annotated[
        str, typer.Argument(metavar="[JSON]", help="Its parameters; - reads them from stdin.")
    ] = "{}",
) -> None:
    """Run one socket method, with or without an engine, and print its result as JSON."""
    quick.call(method, parameters)
