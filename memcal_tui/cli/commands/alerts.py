from typing import Annotated

import typer

from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(alerts)


def alerts(
    desktop: Annotated[bool | None, typer.Option(help="Also show them on the desktop.")] = None,
    ntfy: Annotated[
        str | None, typer.Option(help="Also send them to this topic's URL; 'off' stops that.")
    ] = None,
    ntfy_command: Annotated[
        str | None, typer.Option(help="Prints that URL, where the topic's name is a secret.")
    ] = None,
    token_command: Annotated[str | None, typer.Option(help="Prints ntfy's access token.")] = None,
    test: Annotated[bool, typer.Option("--test", help="Send a trial alert.")] = False,
) -> None:
    """Show or choose where alerts go: leads on near plans, reminders and new clashes."""
    from msgspec.structs import replace

    from memcal_tui.api.owner import alert_settings
    from memcal_tui.api.views.alerts_view import outlet_facts
    from memcal_tui.cli.output import say

    if (ntfy and ntfy_command) or (token_command and not (ntfy or ntfy_command)):
        raise Refusal("Give either --ntfy or --ntfy-command, with --token-command if it needs one.")
    home = Home()
    chosen = before = alert_settings.current(home)
    if ntfy or ntfy_command:
        url = None if ntfy == "off" else ntfy
        chosen = alert_settings.AlertConfig(chosen.desktop, url, ntfy_command, token_command)
    if desktop is not None:
        chosen = replace(chosen, desktop=desktop)
    if chosen != before:
        alert_settings.choose(home, chosen)
    elif test:
        if not chosen.outlets:
            raise Refusal("Alerts go only to the app. Add --desktop, or --ntfy URL.")
        alert_settings.send_trial(home, chosen, chosen.outlets)
        say("Sent a trial alert.")
    say(f"Alerts: {outlet_facts(home)['Alerts']}")
