from typing import Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    group = typer.Typer()
    group.callback(invoke_without_command=True)(dream)
    group.command("list")(list_runs)
    group.command()(show)
    group.command()(draft)
    app.add_typer(group, name="dream", rich_help_panel="Dream")


def dream(
    context: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be sent, and send nothing.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Also resend what a dream read and left open.")
    ] = False,
    catch_up: Annotated[
        bool, typer.Option("--catch-up", help="Go on past one night's budget until all is read.")
    ] = False,
) -> None:
    """Tonight's pass, now: review new messages, tidy notes and commit the journal."""
    from memcal_tui.api.owner import backlog_catch_up, dreaming
    from memcal_tui.cli import print_dreams
    from memcal_tui.cli.progress_bars import progress_bars

    if dry_run + again + catch_up + bool(context.invoked_subcommand) > 1:
        raise Refusal("--dry-run, --again and --catch-up each stand alone. Nothing was sent.")
    if context.invoked_subcommand:
        return
    home = Home()
    if dry_run:
        print_dreams.print_preview(home)
        if backlog := backlog_catch_up.estimate(home):
            print(backlog.offer)
        return
    if catch_up:
        catch_up_now(home)
        return
    with progress_bars() as report:
        run = dreaming.dream(home, report, again=again)
    print_dreams.print_run(home, run)
    if run.error:
        raise MemcalError(run.error)
    if run.calls and (backlog := backlog_catch_up.estimate(home)):
        print(backlog.offer)


def catch_up_now(home: Home) -> None:
    from memcal_tui.api.owner import backlog_catch_up
    from memcal_tui.cli import print_dreams
    from memcal_tui.cli.progress_bars import progress_bars

    with progress_bars() as report:
        runs = list(backlog_catch_up.dreams(home, report))
    for run in runs:
        print_dreams.print_run(home, run)
    if runs[-1].error:
        raise MemcalError(runs[-1].error)


def list_runs(
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=10**6, help="How many to show.")
    ] = 20,
    as_json: AsJson = False,
) -> None:
    """Past dreams, newest first, and when the next is due."""
    from memcal_tui.api.owner import dreaming
    from memcal_tui.api.views import json_lists
    from memcal_tui.cli import print_dreams
    from memcal_tui.cli.output import print_json

    home = Home()
    if as_json:
        print_json(json_lists.dreams(home, dreaming.runs(home, limit)))
    else:
        print_dreams.print_runs(home, limit)


def show(
    run: Annotated[
        int | None, typer.Argument(help="By default, the last.", min=1, max=10**15)
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Also print each call's input and answer.")
    ] = False,
) -> None:
    """One dream's changes and calls."""
    from memcal_tui.api.owner import dreaming
    from memcal_tui.cli import print_dreams

    home = Home()
    found = dreaming.find_run(home, run)
    print_dreams.print_run(home, found)
    print_dreams.print_calls(home, found, exact=exact)


def draft(thread: Annotated[str, typer.Argument(help="Such as T9.")]) -> None:
    """Ask the model about one thread now. Its corrections arrive as proposals."""
    from memcal_tui import ids
    from memcal_tui.api.owner import dreaming
    from memcal_tui.cli.print_changes import print_change

    home = Home()
    proposals = dreaming.draft_correction(home, ids.number(thread, "T"))
    for proposal in proposals:
        print_change(home, proposal)
    print("Confirm or reject in the app." if proposals else "The model proposed no change.")
