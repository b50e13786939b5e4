import typer


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Assistants")(mcp)


def mcp() -> None:
    """Serve the assistant's tools over stdio, by the Model Context Protocol."""
    from memcal_tui.assistants.mcp_server import serve

    serve()
