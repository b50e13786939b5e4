from typing import Annotated

import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Dream")(log)


def log(
    subject: Annotated[
        str | None, typer.Argument(help="Only this event, note or change: E42, N3, C17.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to show.")] = 20,
    dream: Annotated[bool, typer.Option("--dream", help="Only dream's changes.")] = False,
    reviews: Annotated[bool, typer.Option("--reviews", help="Reviews too.")] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Delete the Git journal and make it from the log.")
    ] = False,
) -> None:
    """List changes, newest first, and bring the Git journal up to date."""
    from memcal_tui import ids, journal
    from memcal_tui.cli.output import say
    from memcal_tui.cli.print_dreams import print_change
    from memcal_tui.memory import events
    from memcal_tui.memory.changes import change_history
    from memcal_tui.memory.notes import note_store
    from memcal_tui.store.database import json_list, to_json

    home = Home()
    db, where = home.db, ["c.writer = 'dream'" if dream else "1"]
    parameters: list[object] = []
    if subject and subject[0] in "Cc":
        where.append("c.id = ?")
        parameters.append(change_history.entry(db, ids.number(subject, "C")).id)
        reviews = True
    elif subject and subject[0] in "Nn":
        where.append(f"c.id IN {json_list()}")
        parameters.append(to_json(note_store.changes(db, ids.number(subject, "N"))))
    elif subject:
        event, _ = events.surviving(db, *ids.event_and_key(subject))
        where.append(f"c.item_id IN {json_list()}")
        parameters.append(to_json(list(events.family(db, event))))
    if not reviews:
        where.append("c.kind != 'review' AND c.outcome != 'unchanged'")
    query = f"{' AND '.join(where)} ORDER BY c.id DESC LIMIT {min(limit, 10**9)}"
    entries = change_history.select(db, query, parameters)
    for entry in entries:
        print_change(home, entry)
    if not entries:
        say("No changes.")
    for remark in journal.catch_up(home, rebuild=rebuild):
        say((remark, "yellow"))
