import json
from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(changes)


def changes(
    since: Annotated[
        str | None,
        typer.Option(help="Such as yesterday, Monday, 3d or 2027-03-04. Default: a day ago."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """What was added, moved or cancelled."""
    from memcal_tui.api.assistant.news_reads import listed_changes
    from memcal_tui.api.views import change_view, plan_news
    from memcal_tui.api.views.time_labels import stamp
    from memcal_tui.cli.output import say
    from memcal_tui.text import counted, one_line

    home = Home()
    if as_json:
        print(json.dumps(listed_changes(home, since, to_owner=True)["changes"], indent=2))
        return
    instant = plan_news.since_instant(home.clock, since)
    found, omitted = plan_news.since(home, instant, to_owner=True)
    for news in found:
        entry = news.entry
        writer = change_view.WRITERS.get(entry.writer, entry.writer)
        say(
            (f"{news.item} {one_line(news.title, 80)}: {news.what}", "bold"),
            (f" by {writer}, {stamp(home.clock, entry.at)} (C{entry.id})", "dim"),
            (f" [{change_view.state(entry)}]" if entry.state == "open" else "", "yellow"),
        )
        for field in [] if news.what == "removed" else change_view.fields_of(home, entry):
            label = ", ".join(filter(None, [field.label, field.scope]))
            old = f"{field.old} → " if field.difference.old else ""
            if old or field.difference.field != "title":
                say(f"  {one_line(f'{label}: {old}{field.new}')}")
    if omitted:
        say(f"{counted(omitted, 'more change')} not shown. 'memcal log' lists them all.")
    if not found:
        say(f"Nothing has changed since {stamp(home.clock, instant)}.")
