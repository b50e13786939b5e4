from typing import Annotated

import typer

from memcal_tui import limits
from memcal_tui.errors import Refusal
from memcal_tui.home import Home

_LEAD_CHARS = 50


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(search)


def search(
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="All must occur.")
    ] = None,
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    thread: Annotated[str | None, typer.Option(help="Only this thread, such as T9.")] = None,
    sender: Annotated[str | None, typer.Option(help="A name, address, firm or number.")] = None,
    since: Annotated[
        str | None, typer.Option("--from", "--since", metavar="DATE", help="The first day.")
    ] = None,
    before: Annotated[
        str | None, typer.Option("--to", "--before", metavar="DATE", help="The day after the last.")
    ] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=limits.PAGE_MESSAGES, help="How many to show.")
    ] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print a page as JSON.")] = False,
) -> None:
    """Search the archive, muted messages included. Exact matches come first, newest on top."""
    from memcal_tui.api.views import archive_search
    from memcal_tui.cli.output import say
    from memcal_tui.cli.print_archive import print_heading, print_omitted

    home, typed = Home(), " ".join(query or ())
    named = {"source": source, "thread": thread, "sender": sender, "since": since, "before": before}
    filters = {name: value for name, value in named.items() if value}
    if not query and not filters:
        raise Refusal("Give words to find, or a filter such as --sender. See 'memcal search -h'.")
    page = archive_search.find_messages(home, typed, limit, filters)
    if as_json:
        import json

        from memcal_tui.api.assistant import shapes

        print(json.dumps(shapes.page(home.clock, page)))
        return
    for message in page.messages:
        print_heading(home.clock, message)
        parts = archive_search.excerpt(home, message, typed, _LEAD_CHARS)
        say("  ", *((part, "bold yellow" * (place % 2)) for place, part in enumerate(parts)))
    print_omitted(page)
    if not page.messages:
        print("Nothing matches.")
