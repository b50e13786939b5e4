"""Prints one item in full, the coming days and the loose ends."""

from memcal_tui.api.views import loose_end_view, plan_view, time_labels
from memcal_tui.api.views.plan_view import FlagView
from memcal_tui.cli.output import Cell, columns, say
from memcal_tui.cli.print_archive import print_page
from memcal_tui.cli.print_changes import print_change
from memcal_tui.home import Home
from memcal_tui.ids import event_id, is_loose_end, number
from memcal_tui.plans.model import own_zone
from memcal_tui.text import one_line

_MARKS = {
    "lead": ("! ", "bold yellow"),
    "new": ("! ", "bold yellow"),
    "unread": ("! ", "bold yellow"),
    "pending": ("! ", "yellow"),
    "possible": ("? ", "yellow"),
}


def print_item(home: Home, public_id: str, most_changes: int) -> None:
    if is_loose_end(public_id):
        plan = loose_end_view.details(home, number(public_id, "L"), most_changes)
    else:
        plan = plan_view.details(home, public_id, most_changes)
    say((f"{plan.heading}  ", "bold"), _flag_cell(plan.flag))
    columns(((f"  {label}", "dim"), text) for label, text in plan.facts.items())
    say(("\nHistory", "bold"))
    for entry in plan.history:
        print_change(home, entry, in_history=True)
    for heading, page in plan.activity.items():
        if page.messages:
            say((f"\n{heading}", "bold"))
        print_page(home.clock, page)


def print_days(home: Home, days: int) -> None:
    coming = plan_view.coming_days(home, days)
    rows: list[list[Cell]] = []
    previous = None
    for event, one, flag in coming.plans:
        day = time_labels.day(home.clock, one.start)
        title = one_line(one.title, 50) + ("" if one.status == "confirmed" else f" ({one.status})")
        rows.append(
            [
                (day if day != previous else "", "bold"),
                time_labels.hour_in_day(home.clock, one.start, own_zone(event.plan)),
                (event_id(event.id), "dim"),
                title,
                (one_line(one.location or "", 40), "dim"),
                _flag_cell(flag),
            ]
        )
        previous = day
    columns(rows)
    if not rows:
        say(f"Nothing is recorded for the next {days} days.")
    for line in coming.footer:
        say((line, "dim"))


def print_loose_ends(home: Home, closed: int) -> None:
    rows = loose_end_view.listed(home, closed)
    columns(
        (
            (f"L{row.end.id}", "dim"),
            (row.standing, "bold" if row.end.plan.status == "open" else "dim"),
            one_line(row.end.plan.title, 70),
            (one_line(row.end.plan.who or "", 24), "dim"),
            (f"overdue: {row.due}", "red") if row.overdue else row.due,
            _flag_cell(row.flag),
        )
        for row in rows
    )
    if not rows:
        say("No loose ends. Open one: memcal todo 'Send the form' --due fri")


def _flag_cell(flag: FlagView) -> Cell:
    mark, style = _MARKS.get(flag.kind, ("", "cyan"))
    return mark + flag.in_full, style
