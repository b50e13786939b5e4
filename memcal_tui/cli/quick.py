"""The commands that scripts run often. Nothing here loads the parser."""

from memcal_tui.home import Home


def print_brief(query: str = "", max_chars: int | None = None) -> None:
    from memcal_tui.freshness.brief.render import DEFAULT_CHARS, render

    print(render(Home(), query, max_chars or DEFAULT_CHARS).text)


def ingest_due(name: str = "all") -> None:
    from memcal_tui.ingest import passes

    home = Home()
    if due := [each for each in passes.due(home) if name in ("all", each)]:
        from memcal_tui.cli.collecting import collect_now

        collect_now(home, due)
    else:
        print("Nothing is due.")
