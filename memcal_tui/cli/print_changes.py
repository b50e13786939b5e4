"""Prints changes, and the outcome of a decision."""

from memcal_tui.api.owner.after_command import look_through_backlog
from memcal_tui.api.views import change_view
from memcal_tui.api.views.row_types import LogEntry
from memcal_tui.api.views.time_labels import stamp
from memcal_tui.cli.output import say
from memcal_tui.home import Home
from memcal_tui.text import one_line


def print_change(home: Home, entry: LogEntry, *, in_history: bool = False) -> None:
    """`in_history` is under its own event: indented, with the quotes, and without its name."""
    indent, outcome = "  " * in_history, entry.outcome if entry.outcome != "applied" else ""
    marks = ", ".join(filter(None, [outcome, change_view.state(entry)]))
    touched, notes = change_view.touched(home, entry)
    subject = change_view.subject(home, entry, naming=not in_history)
    say(
        (f"{indent}C{entry.id} ", "bold"),
        (f"{stamp(home.clock, entry.at)} ", "dim"),
        " ".join(filter(None, [f"{entry.writer}:", entry.kind, subject, *touched])),
        (f" [{marks}]" if marks else "", "yellow"),
    )
    for field in [] if in_history and entry.kind == "add" else change_view.fields_of(home, entry):
        label = ", ".join(filter(None, [field.label, field.scope]))
        old = f"{field.old} → " if field.difference.old else ""
        say(f"{indent}  {one_line(f'{label}: {old}{field.new}')}")
    for note in notes:
        say(f"  {one_line(note)}")
    if not in_history:
        cited = ", ".join(dict.fromkeys(f"M{quote.message}" for quote in entry.evidence))
        if why := "; ".join(filter(None, [entry.reason, cited and f"evidence {cited}"])):
            say((f"  {one_line(why)}", "dim"))
        return
    if reason := change_view.why_not_applied(entry):
        say((f"    Not applied: {one_line(reason, 400)}", "yellow"))
    for quote in entry.evidence:
        if quote.text:
            say((f'    M{quote.message} "{one_line(quote.text, 120)}"', "italic dim"))


def conclude(home: Home, change_id: int, done: str, shown_change_id: int | None = None) -> None:
    """Ends every command that decides something."""
    if shown_change_id:
        print_change(home, change_view.load(home, shown_change_id))
    say(f"{done} 'memcal undo C{change_id}' takes that back.")
    look_through_backlog(home)
