"""What waits for the owner, in the order in which it is opened."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from memcal_tui.api.views import leads_view, message_view, plan_view
from memcal_tui.api.views.plan_view import CALM, FlagView
from memcal_tui.archive import messages, pages
from memcal_tui.archive.pages import Archived
from memcal_tui.brief.agenda import event_listings
from memcal_tui.flags import backlog, counts
from memcal_tui.flags.holes import Cause
from memcal_tui.home import Home
from memcal_tui.memory import events, kinds, loose_ends
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.events import Event, clashes
from memcal_tui.memory.events.event_listing import EventListing
from memcal_tui.memory.loose_ends import LooseEnd
from memcal_tui.store.database import json_list, to_json


class Subject(Struct, frozen=True):
    """A plan, a thread, or a proposal for a plan that does not exist yet."""

    event: int | None = None
    """Or a loose end."""
    thread: int | None = None
    proposal: int | None = None
    occurrence: str = ""
    message: int | None = None
    """Where to open a thread."""
    notice: int | None = None
    """In a thread, the message that may hold a new plan."""
    leads: tuple[int, ...] = ()
    """Messages that the owner has brought to this plan."""
    instead_of: "Subject | None" = None
    """Where they were brought from. A decision settles them there too."""

    @property
    def listed(self) -> "Subject":
        """As the queue names it."""
        origin = self.instead_of or self
        return Subject(origin.event, origin.thread, origin.proposal, notice=origin.notice)


class NoticedThread(Struct, frozen=True):
    subject: Subject
    message: Archived


class WaitingThread(Struct, frozen=True):
    id: int
    name: str
    messages: int
    rung: str
    """The gate's, or `strong` if it flags a plan."""
    sender: str
    sent_at: float
    text: str


def pending_by_event(home: Home) -> dict[int | None, list[LogEntry]]:
    pending = defaultdict(list)
    for entry in change_history.awaiting_owner(home.db, home.clock.now()):
        pending[entry.item_id and events.surviving(home.db, entry.item_id)[0]].append(entry)
    return pending


def holes_by_event(home: Home) -> dict[int, tuple[Event | LooseEnd, list[Cause]]]:
    with home.db.reading():
        flags = counts.by_item(home.db, home.clock.now())
        return {
            item_id: (kinds.load(home.db, item_id), of_item.holes)
            for item_id, of_item in flags.items()
            if of_item.holes
        }


def plans(home: Home) -> tuple[list[tuple[FlagView, EventListing]], list[LogEntry]]:
    """The window's plans and any other that needs the owner, urgent first; and proposed plans."""
    now = home.clock.now()
    with home.db.reading():
        flags, pending = counts.by_item(home.db, now), pending_by_event(home)
        needing = {*flags, *filter(None, pending)}
        listings = event_listings(home, needing)
        leads = leads_view.by_likeliest_item(home.db)
    ranked = [
        (
            plan_view.flag(
                flags.get(event_id), pending.get(event_id, ()), len(leads.get(event_id, ()))
            ),
            listing,
        )
        for event_id, listing in listings.items()
    ]

    def urgency(pair: tuple[FlagView, EventListing]) -> tuple[object, ...]:
        of_event, listing = pair
        if of_event.needs_decision:
            return 0, listing.order
        return 1 + (of_event is CALM), listing.item.lapses_at < now, of_event.rank, listing.order

    return sorted(ranked, key=urgency), pending.get(None, [])


def open_threads(home: Home, limit: int, named: str = "") -> list[WaitingThread]:
    """Those that may hold a new plan come first; then the one with the latest arrival."""
    db = home.db
    with db.reading():
        threads, strong = backlog.open_threads(db, named, limit), counts.strong_threads(db)
        newest_ids = [thread.newest_message_id for thread in threads]
        newest = pages.fetch(db, newest_ids, 160)
    return [
        WaitingThread(
            thread.thread_id,
            last.thread_name,
            thread.messages,
            "strong" if thread.thread_id in strong else thread.rung,
            message_view.sender(last),
            last.sent_at,
            last.text,
        )
        for thread, last in zip(threads, newest, strict=True)
    ]


def backlog_size(home: Home) -> tuple[int, int]:
    """How many messages are unreviewed, and in how many threads."""
    return counts.backlog_size(home.db)


def flagged_loose_ends(home: Home) -> list[tuple[FlagView, LooseEnd]]:
    """The most urgent first."""
    db = home.db
    with db.reading():
        flags, pending = counts.by_item(db, home.clock.now()), pending_by_event(home)
        ends = loose_ends.select(
            db, f"id IN {json_list()}", [to_json([*flags, *filter(None, pending)])]
        )
        leads = leads_view.by_likeliest_item(db) if ends else {}
    ranked = [
        (
            plan_view.flag(flags.get(end.id), pending.get(end.id, ()), len(leads.get(end.id, ()))),
            end,
        )
        for end in ends
    ]
    return sorted((pair for pair in ranked if pair[0] is not CALM), key=lambda pair: pair[0])


def owner_is_unknown(home: Home) -> bool:
    """No source marks the owner's own messages, and the owner has given no name."""
    return not (home.config.owner.aliases or messages.own_names(home.db))


def newest_message(home: Home) -> int:
    return messages.newest_id(home.db)


def notices(home: Home, limit: int) -> list[NoticedThread]:
    with home.db.reading():
        found = pages.fetch(home.db, leads_view.notices_by_date(home)[:limit], 160)
    return [NoticedThread(Subject(thread=m.thread, notice=m.id), m) for m in found]


def clashing(home: Home, listings: Iterable[EventListing]) -> set[tuple[int, str]]:
    """The event ids and occurrence keys of those that overlap another."""
    pairs = [(listing.item, one) for listing in listings for one in listing.occurrences]
    return set(clashes.clashing(pairs, home.clock.zone))


def following(home: Home, done: Subject, skipped: set[Subject], *, decided: bool) -> Subject | None:
    """After a decision, the next one. Otherwise the next flagged plan, or the next thread."""
    if done.listed.thread and not decided:
        waiting = [Subject(thread=thread.id) for thread in open_threads(home, len(skipped) + 2)]
    else:
        ranked, proposed = plans(home)
        waiting = [Subject(listing.item.id) for flag, listing in ranked if flag.needs_decision]
        ends = flagged_loose_ends(home)
        waiting += [Subject(end.id) for flag, end in ends if flag.needs_decision]
        waiting += [Subject(proposal=entry.id) for entry in proposed]
        waiting += [notice.subject for notice in notices(home, len(skipped) + 2)]
        if not decided:
            waiting += [Subject(listing.item.id) for flag, listing in ranked if flag is not CALM]
            waiting += [Subject(end.id) for _, end in ends]
    passed = {*skipped, done.listed}
    return next((subject for subject in waiting if subject not in passed), None)
