import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(status)


def status(
    as_json: AsJson = False,
) -> None:
    """Show what is running, what is open and how far each source is checked."""
    from memcal_tui.api.views import json_lists, status_view
    from memcal_tui.cli.output import columns, print_json, say
    from memcal_tui.cli.print_archive import print_sources
    from memcal_tui.engine.supervisor import STALLED, is_running, is_stalled

    home = Home()
    engine = "running" if is_running(home) else "not running: start 'memcal' or 'memcal serve'"
    facts = {"Engine": STALLED if is_stalled(home) else engine} | status_view.facts(home)
    if as_json:
        print_json({name.lower(): fact for name, fact in facts.items()} | json_lists.sources(home))
        return
    columns(((name, "dim"), fact) for name, fact in facts.items())
    say()
    print_sources(home)
