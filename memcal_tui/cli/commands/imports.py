from pathlib import Path
from typing import Annotated, Literal

import typer


def register(app: typer.Typer) -> None:
    app.command("import", rich_help_panel="Sources")(import_files)


def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", readable=False, help="Files, zips or folders."),
    ],
    source: Annotated[str | None, typer.Option(help="The format's name by default.")] = None,
    me: Annotated[list[str] | None, typer.Option(help="Your name or address in them.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="For dates that could be either.")
    ] = None,
) -> None:
    """Archive mail, calendars, chat exports, contacts or JSON Lines. Only what is new is added."""
    from memcal_tui.cli.collecting import import_now

    import_now(files, source, me or (), date_order)
