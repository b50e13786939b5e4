import typer


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(demo)


def demo() -> None:
    """Try the app on an invented week. It needs no account, key or network, and keeps nothing."""
    from memcal_tui.screens import launch

    launch.open_demo()
