from collections.abc import Callable
from typing import Annotated

import typer

from memcal_tui import ids
from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views import note_view
from memcal_tui.cli.json_option import AsJson
from memcal_tui.home import Home

NoteId = Annotated[str, typer.Argument(metavar="NOTE", help="A note such as N3.")]
Everything = Annotated[bool, typer.Option("--all", help="Also archived and superseded notes.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to show.")]
group = typer.Typer(help="Add, find, settle and restrict lasting facts.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    app.add_typer(group, name="note", rich_help_panel="Plans")


@group.command()
def add(
    subject: Annotated[str, typer.Argument(help="Who or what it is about: Sam, me.")],
    attribute: Annotated[str, typer.Argument(help="Such as address or allergy.")],
    value: Annotated[str, typer.Argument(help="With -, it is read from standard input.")],
    restricted: Annotated[
        bool, typer.Option("--restricted", help="Keep it from assistants, models and the journal.")
    ] = False,
    replaces: Annotated[
        str | None, typer.Option(help="A note that this makes out of date.")
    ] = None,
) -> None:
    """Record a fact in your own words. It never fades."""
    home, old = Home(), ids.number(replaces, "N") if replaces else None
    value = typer.get_text_stream("stdin", errors="replace").read() if value == "-" else value
    result = owner_actions.remember(
        home, subject, attribute, value, restricted=restricted, replaces=old
    )
    note, change_id = note_view.details(home, result.note or 0).note, result.change
    name = f"N{note.id}{', restricted' * note.restricted}"
    print(f"Noted as {name} (C{change_id})." if change_id else f"Already noted as {name}.")


@group.command("list")
def list_notes(
    everything: Everything = False,
    restricted: Annotated[bool, typer.Option("--restricted", help="Only those.")] = False,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List notes, newest first."""
    empty = "No notes yet. Add one: memcal note add Sam address '9 Birch Road'"
    _print_found(
        "", everything, restricted, limit, "None is restricted." if restricted else empty, as_json
    )


@group.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="WORD...", help="All must occur.")],
    everything: Everything = False,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Search notes, restricted ones included."""
    _print_found(" ".join(query), everything, False, limit, "Nothing matches.", as_json)


@group.command()
def show(note: NoteId) -> None:
    """Show a note with its evidence, its history and whatever contradicts it."""
    from memcal_tui.cli.print_notes import print_note

    print_note(Home(), ids.number(note, "N"))


@group.command()
def restrict(note: NoteId) -> None:
    """Keep a note from assistants, models and the journal."""
    from memcal_tui.api.steps import update_journal

    home = Home()
    restricted = owner_actions.restrict_note(home, ids.number(note, "N"))
    print(restricted.explained)
    if restricted.in_earlier_commits:
        for remark in update_journal(home):
            print(remark)


@group.command()
def unrestrict(note: NoteId) -> None:
    """Let assistants, models and the journal have a note again."""
    _act(owner_actions.share_note, note, "Unrestricted")


@group.command()
def restore(note: NoteId) -> None:
    """Bring back an archived or superseded note."""
    _act(owner_actions.restore_note, note, "Restored")


@group.command()
def keep(note: NoteId) -> None:
    """Stand behind a fact: accept it if proposed, and supersede those that disagree."""
    _act(owner_actions.keep_note, note, "Kept")


@group.command()
def forget(note: NoteId) -> None:
    """Withdraw a note. It does not come back on the same evidence."""
    _act(owner_actions.forget_note, note, "Forgot")


def _act(action: Callable[[Home, int], int], note: str, done: str) -> None:
    change_id = action(Home(), ids.number(note, "N"))
    print(f"{done} {note.strip().upper()}. To take that back: memcal undo C{change_id}")


def _print_found(
    query: str, everything: bool, restricted: bool, limit: int, empty: str, as_json: bool
) -> None:
    from memcal_tui.api.views import json_lists
    from memcal_tui.cli.output import print_json
    from memcal_tui.cli.print_notes import print_notes

    home = Home()
    found = note_view.search(home, query, limit, past=everything, only_restricted=restricted)
    if as_json:
        print_json(json_lists.notes(home, found.notes, found.omitted))
        return
    print_notes(home, found.notes, found.omitted)
    if not found.notes:
        print(empty)
