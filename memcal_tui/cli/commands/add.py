from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(add)


def add(
    title: str,
    when: Annotated[str, typer.Option(help="Such as 'sun 8pm' or '12 mar 9-10:30'.")],
    where: Annotated[str | None, typer.Option(help="The place.")] = None,
    zone: Annotated[
        str | None, typer.Option(help="Where --when is the local time, such as Europe/London.")
    ] = None,
) -> None:
    """Add an event, on your word."""
    from memcal_tui.api.owner.typed_plans import is_past, read_zone
    from memcal_tui.cli.output import say
    from memcal_tui.cli.print_changes import conclude
    from memcal_tui.language.times.typed import read_when
    from memcal_tui.memory.changes import change_history
    from memcal_tui.memory.events.event_write import Write, write

    home = Home()
    clock = home.clock
    own_zone = read_zone(zone or "", clock)
    values = {"title": title, "location": where} | ({"zone": own_zone.key} if zone else {})
    values |= read_when(when, clock.today(), None, own_zone)
    result = write(home, Write(writer="owner", values=values))
    if result.outcome == "applied" and result.change:
        is_new = change_history.entry(home.db, result.change).kind == "add"
        done = f"Added E{result.event}." if is_new else f"Updated E{result.event}, the same plan."
        conclude(home, result.change, done, result.change)
    else:
        say(f"E{result.event} is that plan already.")
    if is_past(values, clock):
        say(("That is in the past, so the brief will soon leave it out.", "yellow"))
