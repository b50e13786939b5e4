import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from memcal_tui.errors import Refusal
from memcal_tui.home import Home

Format = Literal["ics", "json", "jsonl"]


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(export)


def export(
    file: Annotated[Path | None, typer.Argument(help="A new file; stdout by default.")] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="By default the file's ending, or ics.")
    ] = None,
) -> None:
    """Write your events and loose ends as .ics or .json, or your messages as .jsonl."""
    from memcal_tui.api.owner import exporting
    from memcal_tui.whole_files import new_file

    writers = {"ics": exporting.as_ics, "json": exporting.as_json, "jsonl": exporting.as_json_lines}
    chosen = form or (file.suffix[1:].lower() if file else "ics")
    if chosen not in writers:
        raise Refusal("End the file's name in .ics, .json or .jsonl, or pass --format.")
    chunks = writers[chosen](Home())
    if file is None:
        sys.stdout.buffer.writelines(chunks)
        return
    if file.exists():
        raise Refusal(f"{file} exists. Name a new file, or redirect stdout to replace it.")
    with new_file(file) as output:
        output.writelines(chunks)
    print(f"Wrote {file}.")
