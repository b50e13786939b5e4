from pathlib import Path
from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(backup)
    app.command(rich_help_panel="Running")(restore)


def backup(
    file: Annotated[Path | None, typer.Argument(help="By default, in the home's backups.")] = None,
) -> None:
    """Save the database and config in one zip file. Safe while memcal runs."""
    from memcal_tui.api.owner import backups

    home = Home()
    print(f"Saved {backups.backup(home, file)}")
    if timed := backups.left_out(home):
        print(f"It leaves out {timed}.")


def restore(
    file: Annotated[Path, typer.Argument(help="From 'memcal backup', or made before a migration.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Go back to a backup, after saving the present state. Safe while memcal runs."""
    from memcal_tui.api.owner import backups
    from memcal_tui.cli.output import require_yes

    file.stat()
    home = Home()
    timed = "" if yes else backups.left_out(home)
    lost = f"This can lose {timed}, which no backup holds. " if timed else ""
    require_yes(f"{lost}Replace all that memcal holds with {file.name}?", already=yes)
    restored = backups.restore(home, file)
    print(
        f"Restored. What it replaced is in {restored.replaced}",
        *restored.carried.explained,
        sep="\n",
    )
