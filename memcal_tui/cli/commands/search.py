from typing import Annotated

import typer

from memcal_tui import limits
from memcal_tui.home import Home
from memcal_tui.language.words import words
from memcal_tui.text import folded, one_line

_EXCERPT_CHARS = 160


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(search)


def search(
    query: Annotated[list[str], typer.Argument(metavar="WORD...", help="All must occur.")],
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=limits.PAGE_MESSAGES)] = 20,
) -> None:
    """Search the archive, muted messages included. Newest first."""
    from memcal_tui.api.views import message_view
    from memcal_tui.cli.print_archive import print_page

    home, text = Home(), " ".join(query)
    page = message_view.search(home, text, source, limit)
    print_page(home.clock, page, lambda found: _excerpt(found, text))
    if not page.messages:
        print("Nothing matches.")


def _excerpt(text: str, query: str) -> str:
    line = one_line(text, len(text) + 1)
    found = folded(line).find(next(iter(words(query)), query))
    start = max(found - _EXCERPT_CHARS // 3, 0)
    return "…" * bool(start) + one_line(line[start:], _EXCERPT_CHARS)
