"""What follows any decision that the owner makes with a command."""

from memcal_tui import journal
from memcal_tui.api.steps import after_ingest
from memcal_tui.cli.output import say
from memcal_tui.cli.print_dreams import print_change
from memcal_tui.home import Home
from memcal_tui.memory.changes import change_history


def conclude(home: Home, change_id: int, done: str, shown_change_id: int | None = None) -> None:
    if shown_change_id:
        print_change(home, change_history.entry(home.db, shown_change_id))
    say(f"{done} 'memcal undo C{change_id}' takes that back.")
    after_ingest(home)
    for remark in journal.catch_up(home):
        say((remark, "yellow"))
