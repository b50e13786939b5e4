import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from memcal_tui.home import Home
from memcal_tui.text import one_line


def register(app: typer.Typer) -> None:
    app.command("import", rich_help_panel="Sources")(import_files)


def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)],
    source: Annotated[str | None, typer.Option(help="The format's name by default.")] = None,
    me: Annotated[list[str] | None, typer.Option(help="Your name or address in them.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="For dates that could be either.")
    ] = None,
) -> None:
    """Archive mail, calendars, chat exports, contacts or JSON Lines. Only what is new is added."""
    from memcal_tui.cli.collecting import print_tally
    from memcal_tui.cli.progress import progress_bars
    from memcal_tui.service import importing

    with progress_bars() as report:
        results = importing.import_files(
            Home(),
            files,
            source,
            me or (),
            date_order,
            lambda path, share: report(path.name, share),
        )
    for result in results:
        if result.tally.new or not result.error:
            into = f" → {result.source}" if result.source else ""
            print_tally(f"{result.path.name}{into}", result.tally)
        if result.error:
            named = "" if result.path.name in result.error else f"{result.path.name}: "
            print(f"memcal: {one_line(named + result.error, 2000)}", file=sys.stderr)
    if any(result.error for result in results):
        raise typer.Exit(1)
