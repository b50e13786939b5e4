from typing import TYPE_CHECKING, Annotated

import typer

from memcal_tui import ids
from memcal_tui.home import Home
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.cli.output import Cell

NoteId = Annotated[str, typer.Argument(metavar="NOTE", help="A note such as N3.")]
Everything = Annotated[bool, typer.Option("--all", help="Also archived and superseded notes.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000)]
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
    from memcal_tui.memory.notes.remembering import remember

    home, old = Home(), ids.number(replaces, "N") if replaces else None
    value = typer.get_text_stream("stdin", errors="replace").read() if value == "-" else value
    said = subject, attribute, value
    result = remember(home, "owner", *said, [], replaces=old, restricted=restricted)
    note = note_store.load(home.db, result.note or 0, for_owner=True)
    name = f"N{note.id}{', restricted' * note.restricted}"
    print(f"Noted as {name} (C{result.change})." if result.change else f"Already noted as {name}.")


@group.command("list")
def list_notes(
    everything: Everything = False,
    restricted: Annotated[bool, typer.Option("--restricted", help="Only those.")] = False,
    limit: Limit = 50,
) -> None:
    """List notes, newest first."""
    empty = "No notes yet. Add one: memcal note add Sam address '9 Birch Road'"
    _print_found("", everything, restricted, limit, "None is restricted." if restricted else empty)


@group.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="WORD...", help="All must occur.")],
    everything: Everything = False,
    limit: Limit = 50,
) -> None:
    """Search notes, restricted ones included."""
    _print_found(" ".join(query), everything, False, limit, "Nothing matches.")


@group.command()
def show(note: NoteId) -> None:
    """Show a note with its evidence, its history and whatever contradicts it."""
    from memcal_tui.cli.output import columns, say
    from memcal_tui.cli.print_archive import stamp
    from memcal_tui.memory.changes import change_history

    home = Home()
    db, found = home.db, note_store.load(home.db, ids.number(note, "N"), for_owner=True)
    columns([_row(home, found), *(_row(home, rival) for rival in note_store.rivals(db, found))])
    say((f"\nScore {found.score(home.clock.now()):.2f}", "bold"))
    for quote in note_store.quotes(db, found.id, for_owner=True):
        say(f'  M{quote.message} "{one_line(quote.text)}"{" (muted or purged)" * quote.hidden}')
    say(("\nHistory", "bold"))
    for entry in (change_history.entry(db, number) for number in note_store.changes(db, found.id)):
        what = " · ".join(filter(None, [entry.kind, entry.reason, entry.state]))
        say((f"  C{entry.id} {stamp(home.clock, entry.at)} ", "dim"), f"{entry.writer}: {what}")


@group.command()
def restrict(note: NoteId) -> None:
    """Keep a note from assistants, models and the journal."""
    from memcal_tui import journal
    from memcal_tui.memory.notes import note_actions

    home = Home()
    restricted = note_actions.restrict(home, ids.number(note, "N"))
    print(restricted.explained)
    if restricted.in_earlier_commits:
        for remark in journal.catch_up(home):
            print(remark)


@group.command()
def unrestrict(note: NoteId) -> None:
    """Let assistants, models and the journal have a note again."""
    from memcal_tui.memory.notes import note_actions

    _done("Unrestricted", note, note_actions.unrestrict(Home(), ids.number(note, "N")))


@group.command()
def restore(note: NoteId) -> None:
    """Bring back an archived or superseded note."""
    from memcal_tui.memory.notes import note_actions

    _done("Restored", note, note_actions.restore(Home(), ids.number(note, "N")))


@group.command()
def keep(note: NoteId) -> None:
    """Stand behind a fact: accept it if proposed, and supersede those that disagree."""
    from memcal_tui.memory.notes import note_actions

    _done("Kept", note, note_actions.keep(Home(), ids.number(note, "N")))


@group.command()
def forget(note: NoteId) -> None:
    """Withdraw a note. It does not come back on the same evidence."""
    from memcal_tui.memory.notes import note_actions

    _done("Forgot", note, note_actions.forget(Home(), ids.number(note, "N")))


def _done(verb: str, note: str, change: int) -> None:
    print(f"{verb} {note.strip().upper()}. To take that back: memcal undo C{change}")


def _print_found(query: str, everything: bool, restricted: bool, limit: int, empty: str) -> None:
    from memcal_tui.cli.output import columns, say

    home = Home()
    found = note_store.search(
        home.db,
        query,
        statuses=note_store.CURRENT + note_store.PAST * everything,
        restricted=restricted or None,
        limit=limit,
        for_owner=True,
    )
    columns(_row(home, note) for note in found.notes)
    if found.omitted:
        say((f"And {counted(found.omitted, 'more note')}.", "dim"))
    if not found.notes:
        print(empty)


def _row(home: Home, note: Note) -> "list[Cell]":
    rivals = ", ".join(f"N{rival.id}" for rival in note_store.rivals(home.db, note, 3))
    marks = {
        "restricted": note.restricted,
        note.status: note.status != "active",
        "yours": note.stated,
        f"disagrees with {rivals}": rivals,
        f"caution, {counted(note.records, 'time')}": note.kind == "caution",
        f"standing warning, {counted(note.records, 'time')}": note.kind == "pattern",
    }
    shown = "; ".join(mark for mark, applies in marks.items() if applies)
    return [(f"N{note.id}", "dim"), note.text, (shown, "yellow" if rivals else "cyan")]
