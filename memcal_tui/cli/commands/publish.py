import os
import sys
from typing import Annotated

import typer

from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(publish)


def publish(
    file: Annotated[str | None, typer.Option(help="From now on, publish to this .ics.")] = None,
    source: Annotated[
        str | None, typer.Option(help="From now on, publish to this CalDAV source's account.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="From now on, publish to this server.")] = None,
    user: Annotated[str | None, typer.Option(help="With --url.")] = None,
    password_command: Annotated[
        str | None, typer.Option(help="With --url. Otherwise it asks, and uses the keyring.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Send every entry anew, also those that you deleted.")
    ] = False,
    off: Annotated[bool, typer.Option("--off", help="Stop publishing.")] = False,
) -> None:
    """Bring the published calendar up to date. The engine does so by itself."""
    from memcal_tui.api.owner import publishing
    from memcal_tui.cli.output import say
    from memcal_tui.text import counted

    if sum(map(bool, (file, source, url, off))) > 1 or bool(url) != bool(user or password_command):
        raise Refusal("Give one of --file, --source, --off, or --url with --user.")
    home = Home()
    if off:
        publishing.turn_off(home)
        say("Publishing is off. What was published stays: delete that calendar or file yourself.")
        return
    if file:
        publishing.turn_on(home, publishing.ToFile(os.path.abspath(os.path.expanduser(file))))
    elif source:
        publishing.use_source(home, source)
    elif url:
        if not user or not (password_command or sys.stdin.isatty()):
            raise Refusal("With --url, give --user, and outside a terminal --password-command.")
        password = None if password_command else typer.prompt("Password", hide_input=True)
        publishing.turn_on(home, publishing.ToCalDav(url, user, password_command), password)
    report = publishing.publish(home, again=again)
    work = {"written": report.written, "retracted": report.retracted, "edited by you": report.edits}
    done = ", ".join(f"{count:,} {what}" for what, count in work.items() if count)
    say(f"{counted(report.entries, 'plan')} in {publishing.where(home)}: {done or 'up to date'}.")
