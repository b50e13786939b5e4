"""Prints a list of notes, and one note in full."""

from memcal_tui.api.views import note_view
from memcal_tui.api.views.row_types import Note
from memcal_tui.api.views.time_labels import stamp
from memcal_tui.cli.output import columns, say
from memcal_tui.home import Home
from memcal_tui.text import counted, one_line


def print_notes(home: Home, notes: list[Note], omitted: int = 0) -> None:
    marked = ((note, "; ".join(note_view.marks(home, note))) for note in notes)
    columns(
        ((f"N{note.id}", "dim"), note.text, (marks, "yellow" if "disagrees" in marks else "cyan"))
        for note, marks in marked
    )
    if omitted:
        say((f"And {counted(omitted, 'more note')}.", "dim"))


def print_note(home: Home, note_id: int) -> None:
    found = note_view.details(home, note_id)
    print_notes(home, [found.note, *found.rivals])
    say((f"\nScore {found.note.score(home.clock.now()):.2f}", "bold"))
    for quote in found.quotes:
        say(f'  M{quote.message} "{one_line(quote.text)}"{" (muted or purged)" * quote.hidden}')
    say(("\nHistory", "bold"))
    for entry in found.history:
        what = " · ".join(filter(None, [entry.kind, entry.reason, entry.state]))
        say((f"  C{entry.id} {stamp(home.clock, entry.at)} ", "dim"), f"{entry.writer}: {what}")
