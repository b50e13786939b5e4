"""What waits for the owner, in the order in which it is opened."""

from collections import defaultdict

from msgspec import Struct

from memcal_tui.brief.agenda import Agenda, Listing
from memcal_tui.flags import counts
from memcal_tui.flags.holes import Cause
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import Entry
from memcal_tui.memory.events import Event
from memcal_tui.screens.show.plan_lines import CALM, Standing, standing
from memcal_tui.store.database import Database, from_json


class Subject(Struct, frozen=True):
    """A plan, a thread, or a proposal for a plan that does not exist yet."""

    event: int | None = None
    thread: int | None = None
    proposal: int | None = None
    occurrence: str = ""
    message: int | None = None
    """Where to open a thread."""


class OpenThread(Struct, frozen=True, array_like=True):
    id: int
    name: str
    source: str
    messages: int
    rung: str
    """The gate's, or `strong` if it flags a plan."""
    sent_at: float
    sender: str
    text: str


def pending_by_event(home: Home) -> dict[int | None, list[Entry]]:
    pending = defaultdict(list)
    for entry in change_history.awaiting_owner(home.db, home.clock.now()):
        pending[entry.event and events.surviving(home.db, entry.event)[0]].append(entry)
    return pending


def holes_by_event(home: Home) -> dict[int, tuple[Event, list[Cause]]]:
    with home.db.reading():
        flags = counts.by_item(home.db, home.clock.now())
        return {
            event_id: (events.load(home.db, event_id), of_event.holes)
            for event_id, of_event in flags.items()
            if of_event.holes
        }


def plans(home: Home) -> tuple[list[tuple[Standing, Listing]], list[Entry]]:
    """The window's plans and any other that needs the owner, urgent first; and proposed plans."""
    now = home.clock.now()
    with home.db.reading():
        flags, pending = counts.by_item(home.db, now), pending_by_event(home)
        needing = {*flags, *filter(None, pending)}
        in_window, others = home.kept(Agenda).listings(home, needing)
    listings = {each.event.id: each for each in in_window} | others
    ranked = [
        (standing(flags.get(number), pending.get(number, ())), listing)
        for number, listing in listings.items()
    ]

    def urgency(pair: tuple[Standing, Listing]) -> tuple[object, ...]:
        of_event, listing = pair
        return of_event is CALM, listing.event.lapses_at < now, of_event.rank, listing.order

    return sorted(ranked, key=urgency), pending.get(None, [])


def open_threads(db: Database, limit: int, named: str = "") -> list[OpenThread]:
    """Those that may hold a new plan come first; then the one with the latest arrival."""
    found = db.value(
        """SELECT json_group_array(json_array(o.thread_id, o.name, s.name, o.messages,
            iif(o.thread_id IN (SELECT thread_id FROM flag_counts WHERE link = 'strong'),
                'strong', o.rung),
            m.sent_at, iif(m.from_me, 'you', m.sender), substr(m.text, 1, 160)))
        FROM (SELECT o.*, t.name, t.source_id FROM open_threads o CROSS JOIN threads t
            ON t.id = o.thread_id WHERE instr(lower(t.name), lower(?))
            ORDER BY o.rung != 'notice', o.newest DESC LIMIT ?) o
        CROSS JOIN sources s ON s.id = o.source_id CROSS JOIN messages m ON m.id = o.newest""",
        [named, limit],
    )
    return [OpenThread(*each) for each in from_json(found)]


def following(home: Home, done: Subject, skipped: set[Subject]) -> Subject | None:
    """After a plan, the next that needs the owner. After a thread, the next thread."""
    if done.thread:
        waiting = [Subject(thread=each.id) for each in open_threads(home.db, len(skipped) + 2)]
    else:
        ranked, proposed = plans(home)
        waiting = [Subject(event=each.event.id) for rank, each in ranked if rank is not CALM]
        waiting += [Subject(proposal=entry.id) for entry in proposed]
    here = Subject(done.event, done.thread, done.proposal)
    return next((each for each in waiting if each != here and each not in skipped), None)
