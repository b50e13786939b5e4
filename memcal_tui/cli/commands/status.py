import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(status)


def status() -> None:
    """Show what is running, what is open and how far each source is checked."""
    from memcal_tui.api.views import status_view
    from memcal_tui.cli.output import columns, say
    from memcal_tui.cli.print_archive import print_sources
    from memcal_tui.engine.supervisor import STALLED, is_running, is_stalled

    home = Home()
    engine = "running" if is_running(home) else "not running: start 'memcal' or 'memcal serve'"
    facts = {"Engine": STALLED if is_stalled(home) else engine} | status_view.facts(home)
    columns(((name, "dim"), fact) for name, fact in facts.items())
    say()
    print_sources(home)
