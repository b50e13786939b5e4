from typing import Annotated

import typer

from memcal_tui.home import Home
from memcal_tui.text import counted


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Sources")(me)


def me(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Each a whole name in quotes, address or number."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="These are not you.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="List yours and the likely.")] = False,
) -> None:
    """Say who you are, so that your own messages count as yours. Alone, it offers likely names."""
    from memcal_tui.api.owner import owner_names
    from memcal_tui.cli import owner_question

    home = Home()
    if names and remove:
        print(f"{counted(owner_names.remove(home, names), 'stored message')} no longer yours.")
    elif names or remove:
        owner_question.add(home, names or [])
    elif as_json:
        import msgspec

        listed = {"aliases": home.config.owner.aliases, "likely": owner_names.likely(home)}
        print(msgspec.json.encode(listed).decode())
    else:
        owner_question.ask(home)
