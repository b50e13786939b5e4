"""What `memcal open` prints."""

from memcal_tui import limits
from memcal_tui.api.views import time_labels
from memcal_tui.archive import activity, coverage, pages, thread_rows
from memcal_tui.brief import unwatched_items
from memcal_tui.cli.output import columns, say
from memcal_tui.cli.print_archive import flag_cell, print_message, print_rest, stamp
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events.change_wording import worded, zone_of
from memcal_tui.memory.evidence.known_messages import require_known
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import own_zone
from memcal_tui.text import one_line

_SHOWN = 20


def print_event(home: Home, public: str) -> None:
    db, clock = home.db, home.clock
    event, key = events.resolve(db, public)
    plan = event.plan
    one = (
        recurrence.occurrence(plan, key)
        if key
        else recurrence.nearest(plan, clock.now(), clock.zone)
    )
    if one is None:
        raise Refusal(f"E{event.id} has no occurrence {key}. 'memcal week' lists the dates.")
    flags = counts.by_item(db, clock.now()).get(event.id)
    sources = {source.name: source for source in coverage.coverage(home)}
    say((f"{event_id(event.id, one.key)} {one.title}  ", "bold"), flag_cell(flags))
    facts = {
        "When": time_labels.span(clock, one.start, one.end, own_zone(plan)),
        "Repeats": plan.recurrence,
        "Where": one.location,
        "With": ", ".join(one.people),
        "Status": one.status,
        "Not watched": "; ".join(
            unwatched_items.blind_spots(unwatched_items.footing(db, event), sources)
        ),
    }
    columns(((f"  {name}", "dim"), value) for name, value in facts.items() if value)
    say(("\nHistory", "bold"))
    for entry in change_history.of_item(db, event.id, _SHOWN):
        _print_change(home, entry)
    headings: dict[activity.Link, str] = {"strong": "New activity", "possible": "Possibly related"}
    for link, heading in headings.items():
        page = activity.activity(home, event.id, link)
        if page.messages:
            say((f"\n{heading}", "bold"))
        for message in page.messages:
            print_message(clock, message)
        print_rest(page.omitted)


def _print_change(home: Home, entry: change_history.LogEntry) -> None:
    state = "awaiting you" if entry.state == "open" else entry.state
    notes = [
        entry.target and f"of C{entry.target}",
        entry.outcome != "applied" and entry.outcome,
        state,
    ]
    say(
        (f"  C{entry.id} {stamp(home.clock, entry.at)} ", "dim"),
        f"{entry.writer}: {entry.kind} {', '.join(str(note) for note in notes if note)}".rstrip(),
    )
    differences = entry.differences if entry.kind != "add" else []
    for difference, old, new in worded(home.clock, differences, zone_of(home.db, entry)):
        scope = (
            f" {'from' if entry.onward else 'on'} {difference.scope}" if difference.scope else ""
        )
        say(f"    {difference.field}{scope}: {old} → {new}")
    if entry.outcome == "proposed" and entry.reason:
        say((f"    Not applied: {one_line(entry.reason, 400)}", "yellow"))
    for quote in entry.evidence:
        if quote.text:
            say((f'    M{quote.message} "{one_line(quote.text, 120)}"', "italic dim"))


def print_thread(home: Home, number: int) -> None:
    thread = thread_rows.current_id(home.db, number)
    newest = home.db.column(
        "SELECT id FROM messages WHERE thread_id = ? ORDER BY sent_at DESC, id DESC", [thread]
    )
    for message in pages.fetch(home.db, newest[:_SHOWN][::-1]):
        print_message(home.clock, message)
    print_rest(max(len(newest) - _SHOWN, 0))


def print_whole_message(home: Home, number: int) -> None:
    require_known(home.db, [number], "owner")
    print_message(home.clock, pages.fetch(home.db, [number], limits.MESSAGE_CHARS)[0])
