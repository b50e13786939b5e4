"""Builds the parser. Each module of `commands` has a `register(app)`."""

import pkgutil
from importlib import import_module
from typing import Annotated

import typer

from memcal_tui.cli import commands, quick


def build(first_word: list[str]) -> typer.Typer:
    """Loads only the module named after the command, if there is one."""
    app = typer.Typer(
        pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback(invoke_without_command=True)(_root)
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [word for word in first_word if word in modules] or modules:
        import_module(f"{commands.__name__}.{name}").register(app)
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Warns your assistant when a plan may have changed. With no command, opens the app."""
    if version:
        from importlib.metadata import version as installed

        print(f"memcal-tui {installed('memcal-tui')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        quick.open_app()
