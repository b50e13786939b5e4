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
    from memcal_tui.api.owner.typed_plans import add_plan
    from memcal_tui.api.views import change_view
    from memcal_tui.cli.output import say
    from memcal_tui.cli.print_changes import conclude

    home = Home()
    event_id, change_id, is_past = add_plan(home, title, when, where, zone)
    if change_id:
        is_new = change_view.load(home, change_id).kind == "add"
        done = f"Added E{event_id}." if is_new else f"Updated E{event_id}, the same plan."
        conclude(home, change_id, done, change_id)
    else:
        say(f"E{event_id} is that plan already.")
    if is_past:
        say(("That is in the past, so the brief will soon leave it out.", "yellow"))
