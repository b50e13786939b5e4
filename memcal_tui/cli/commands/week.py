from datetime import timedelta
from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Plans")(week)


def week(
    days: Annotated[int, typer.Option(min=1, max=366, help="How many, from today.")] = 7,
) -> None:
    """Show the coming days, with the flags on them."""
    from memcal_tui.api.views import time_labels
    from memcal_tui.archive import coverage
    from memcal_tui.brief import standing_lines
    from memcal_tui.cli.output import Cell, columns, say
    from memcal_tui.cli.print_archive import flag_cell
    from memcal_tui.flags import counts
    from memcal_tui.ids import event_id
    from memcal_tui.memory.events import event_listing
    from memcal_tui.memory.items import day_window
    from memcal_tui.plans import wording
    from memcal_tui.plans.model import own_zone, to_local
    from memcal_tui.text import one_line

    home = Home()
    clock, now, today = home.clock, home.clock.now(), home.clock.today()
    begin, finish = (day_window.midnight(today + timedelta(n), clock.zone) for n in (0, days))
    with home.db.reading():
        flags = counts.by_item(home.db, now)
        found = event_listing.occurring(
            event_listing.touching(home.db, begin, finish), begin, finish, clock.zone
        )
        backlog, sources = counts.backlog_size(home.db), coverage.coverage(home)
    rows: list[list[Cell]] = []
    previous = None
    for event, one in found:
        start = to_local(one.start, clock.zone)
        day = wording.day(start, today.year)
        title = one_line(one.title, 50) + ("" if one.status == "confirmed" else f" ({one.status})")
        rows.append(
            [
                (day if day != previous else "", "bold"),
                time_labels.hour_in_day(clock, one.start, own_zone(event.plan)),
                (event_id(event.id), "dim"),
                title,
                (one_line(one.location or "", 40), "dim"),
                flag_cell(flags.get(event.id)),
            ]
        )
        previous = day
    columns(rows)
    if not rows:
        say(f"Nothing is recorded for the next {days} days.")
    for line in standing_lines.coverage_lines(clock, now, sources, standing_lines.FULL):
        say((line, "dim"))
    say((standing_lines.backlog_line(*backlog, [], standing_lines.FULL), "dim"))
