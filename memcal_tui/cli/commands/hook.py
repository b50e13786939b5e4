from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Assistants")(hook)


def hook(
    host: Annotated[str, typer.Argument(help="claude-code, codex or gemini.")],
    home: Annotated[str | None, typer.Option(help="The home, in place of MEMCAL_HOME.")] = None,
) -> None:
    """Answer a host's hook: its JSON on stdin, a brief on stdout. 'memcal connect' sets it up."""
    from memcal_tui.assistants.hook import main

    main([host, "--home", home] if home else [host])
