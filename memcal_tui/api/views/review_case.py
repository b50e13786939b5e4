"""Reads all that the owner needs to decide on one subject. Reading clears nothing."""

from msgspec import Struct

from memcal_tui.api.views.review_queue import Subject, pending_by_event
from memcal_tui.archive import messages, pages, thread_rows
from memcal_tui.archive.pages import Archived
from memcal_tui.flags import backlog, counts, flagged, links, nominations
from memcal_tui.flags.counts import Flags
from memcal_tui.flags.holes import Cause
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.events import Event
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

OPEN_MESSAGES = 40
_CONTEXT = 2
_AROUND = 12


class Case(Struct, frozen=True):
    subject: Subject
    event: Event | None
    flags: Flags | None
    pending: list[LogEntry]
    threads: list[list[Archived]]
    """Each in the order sent, context among the open messages."""
    open: dict[int, str]
    """Message to its link: `strong`, `possible`, `checked`, or `backlog` in a thread."""
    omitted: int
    reasons: dict[int, list[str]]
    """Thread to why the gate nominated it."""
    linked: set[int]
    earlier_text: dict[int, str]
    concerned: list[Event]
    """For a thread, the plans that it flags or is linked to."""
    others: list[str]
    """The titles of the other plans that the open messages flag."""
    newest: int
    """The last message to have arrived, anywhere."""

    @property
    def messages(self) -> list[Archived]:
        return [message for thread in self.threads for message in thread]

    @property
    def holes(self) -> list[Cause]:
        return self.flags.holes if self.flags else []

    @property
    def settled(self) -> bool:
        return not (self.open or self.pending or self.holes)


def read_case(home: Home, subject: Subject, limit: int = OPEN_MESSAGES) -> Case:
    db, now = home.db, home.clock.now()
    with db.reading():
        event = events.find(db, subject.event) if subject.event else None
        thread = thread_rows.current_id(db, subject.thread) if subject.thread else None
        pending = pending_by_event(home)[event.id] if event else []
        if thread:
            pending = _pending_in(home, thread)
        if subject.proposal:
            pending = change_history.select(db, "c.id = ? AND c.state = 'open'", [subject.proposal])
        opened, omitted = _open(db, event, thread, limit)
        linked = set(links.linked_threads(db, event.id)) if event else set()
        cited = [quote.message for entry in pending[:1] for quote in entry.evidence]
        ids = _with_context(db, [*cited, *opened])
        if subject.message:
            ids += _with_context(db, [subject.message], _AROUND)
        ids = ids or _latest(db, [thread] if thread else sorted(linked))
        shown = pages.fetch(db, list(dict.fromkeys(ids)))
        revised = pages.fetch(db, [m.revises for m in shown if m.revises and m.id in opened])
        return Case(
            subject,
            event,
            counts.by_item(db, now, event.id).get(event.id) if event else None,
            pending,
            _by_thread(shown),
            opened,
            omitted,
            _reasons(db, event, opened, shown) if event else {},
            linked,
            {message.id: message.text for message in revised},
            _concerned(db, now, thread) if thread else [],
            _others(db, event, opened) if event else [],
            messages.newest_id(db),
        )


def _pending_in(home: Home, thread_id: int) -> list[LogEntry]:
    """The undecided changes that rest on this thread."""
    waiting = change_history.awaiting_owner(home.db, home.clock.now())
    cited = (quote.message for entry in waiting for quote in entry.evidence)
    found = messages.by_ids(home.db, cited, hidden_too=True, chars=0)
    here = {message.id for message in found if message.thread_id == thread_id}
    return [entry for entry in waiting if any(quote.message in here for quote in entry.evidence)]


def _open(
    db: Database, event: Event | None, thread_id: int | None, limit: int
) -> tuple[dict[int, str], int]:
    """The first open messages with their links, and how many more there are."""
    found: dict[int, str]
    if event:
        found = {flag.message_id: flag.link for flag in flagged.on_item(db, event.id, limit)}
        return found, flagged.count_on_item(db, event.id) - len(found)
    if thread_id:
        found = dict.fromkeys(backlog.in_thread(db, thread_id, limit), "backlog")
        return found, backlog.count_in_thread(db, thread_id) - len(found)
    return {}, 0


def _with_context(db: Database, message_ids: list[int], count: int = _CONTEXT) -> list[int]:
    return [
        near
        for message_id in message_ids
        for near in (
            message_id,
            *messages.before(db, message_id, count, hidden_too=True),
            *messages.after(db, message_id, count - 1, hidden_too=True),
        )
    ]


def _latest(db: Database, thread_ids: list[int]) -> list[int]:
    return [
        message_id
        for thread_id in thread_ids[:5]
        for message_id in messages.latest_in_thread(db, thread_id, _AROUND, hidden_too=True)
    ]


def _by_thread(shown: list[Archived]) -> list[list[Archived]]:
    threads: dict[int, list[Archived]] = {}
    for message in shown:
        threads.setdefault(message.thread, []).append(message)
    return [sorted(thread, key=lambda m: (m.sent_at, m.id)) for thread in threads.values()]


def _reasons(
    db: Database, event: Event, opened: dict[int, str], shown: list[Archived]
) -> dict[int, list[str]]:
    threads = {m.id: m.thread for m in shown if opened.get(m.id) == "possible"}
    found: dict[int, list[str]] = {}
    for nomination in nominations.of_item(db, event.id, threads):
        found.setdefault(threads[nomination.message_id], nomination.reasons)
    return found


def _others(db: Database, event: Event, opened: dict[int, str]) -> list[str]:
    ids = list(flagged.items_flagged_by(db, opened) - {event.id})
    others = events.select(db, f"id IN {json_list()} ORDER BY starts_at", [to_json(ids)])
    return [other.plan.title for other in others]


def _concerned(db: Database, now: float, thread_id: int) -> list[Event]:
    """The nearest in time first. A lapsed plan counts only while the thread flags it."""
    linked, raised = (
        links.linked_items(db, [thread_id]),
        counts.flagged_items(db, thread_id=thread_id),
    )
    return events.select(
        db,
        f"""(id IN {json_list("?1")} AND {lapse.current("+items", "?2")} OR id IN {json_list("?3")})
        ORDER BY {lapse.lapsed("+items", "?2")}, abs(starts_at - ?2) LIMIT 12""",
        [to_json(list(linked)), now, to_json(list(raised))],
    )
