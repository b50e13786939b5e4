"""Reads all that the owner needs to decide on one subject. Reading clears nothing."""

from msgspec import Struct

from memcal_tui.api.views.review_queue import Subject, pending_by_event
from memcal_tui.archive import pages, thread_rows
from memcal_tui.archive.pages import Archived
from memcal_tui.flags import counts
from memcal_tui.flags.counts import Flags
from memcal_tui.flags.holes import Cause
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import Entry
from memcal_tui.memory.events import Event
from memcal_tui.store.database import Database, from_json, json_list, to_json

OPEN_MESSAGES = 40
_CONTEXT = 2
_AROUND = 12


class Case(Struct, frozen=True):
    subject: Subject
    event: Event | None
    flags: Flags | None
    pending: list[Entry]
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
        links = "SELECT thread_id FROM links WHERE item_id = ?"
        linked = set(db.column(links, [event.id])) if event else set()
        cited = [quote.message for entry in pending[:1] for quote in entry.evidence]
        numbers = _with_context(db, [*cited, *opened])
        if subject.message:
            numbers += _with_context(db, [subject.message], _AROUND)
        numbers = numbers or _latest(db, [thread] if thread else sorted(linked))
        messages = pages.fetch(db, list(dict.fromkeys(numbers)))
        revised = pages.fetch(db, [m.revises for m in messages if m.revises and m.id in opened])
        return Case(
            subject,
            event,
            counts.by_item(db, now, event.id).get(event.id) if event else None,
            pending,
            _by_thread(messages),
            opened,
            omitted,
            _reasons(db, event, opened),
            linked,
            {message.id: message.text for message in revised},
            _concerned(db, now, thread) if thread else [],
            _others(db, event, opened) if event else [],
            db.value("SELECT coalesce(max(id), 0) FROM messages"),
        )


def _pending_in(home: Home, thread: int) -> list[Entry]:
    """The undecided changes that rest on this thread."""
    cites = """SELECT 1 FROM citations c CROSS JOIN messages m ON m.id = c.message_id
        WHERE c.change_id = ? AND m.thread_id = ?"""
    waiting = change_history.awaiting_owner(home.db, home.clock.now())
    return [entry for entry in waiting if home.db.value(cites, [entry.id, thread])]


def _open(
    db: Database, event: Event | None, thread: int | None, limit: int
) -> tuple[dict[int, str], int]:
    if event:
        chosen, number = "SELECT message_id, link FROM flags WHERE item_id = ?", event.id
        order = "link != 'strong', link = 'possible', message_id"
    elif thread:
        chosen, number = "SELECT message_id, 'backlog' FROM backlog WHERE thread_id = ?", thread
        order = "message_id"
    else:
        return {}, 0
    found: dict[int, str] = dict(db.rows(f"{chosen} ORDER BY {order} LIMIT ?", [number, limit]))
    return found, db.value(f"SELECT count(*) FROM ({chosen})", [number]) - len(found)


def _with_context(db: Database, numbers: list[int], count: int = _CONTEXT) -> list[int]:
    after = """SELECT m.id FROM messages this CROSS JOIN messages m ON m.thread_id = this.thread_id
        AND m.sent_at > this.sent_at WHERE this.id = ? ORDER BY m.sent_at LIMIT ?"""
    return [
        near
        for number in numbers
        for near in (
            number,
            *pages.before(db, number, count, for_owner=True),
            *db.column(after, [number, count - 1]),
        )
    ]


def _latest(db: Database, threads: list[int]) -> list[int]:
    last = "SELECT id FROM messages WHERE thread_id = ? ORDER BY sent_at DESC LIMIT ?"
    return [number for thread in threads[:5] for number in db.column(last, [thread, _AROUND])]


def _by_thread(messages: list[Archived]) -> list[list[Archived]]:
    threads: dict[int, list[Archived]] = {}
    for message in messages:
        threads.setdefault(message.thread, []).append(message)
    return [sorted(thread, key=lambda m: (m.sent_at, m.id)) for thread in threads.values()]


def _reasons(db: Database, event: Event | None, opened: dict[int, str]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for thread, reasons in db.rows(
        f"""SELECT m.thread_id, n.reasons FROM nominations n CROSS JOIN messages m
        ON m.id = n.message_id WHERE n.item_id = ? AND n.message_id IN {json_list()}
        ORDER BY n.score DESC""",
        [event and event.id, to_json([n for n, link in opened.items() if link == "possible"])],
    ):
        found.setdefault(thread, from_json(reasons))
    return found


def _others(db: Database, event: Event, opened: dict[int, str]) -> list[str]:
    return db.column(
        f"""SELECT plan ->> 'title' FROM items WHERE id != ? AND plan IS NOT NULL
        AND id IN (SELECT item_id FROM flags WHERE message_id IN {json_list()}) ORDER BY starts_at""",
        [event.id, to_json(list(opened))],
    )


def _concerned(db: Database, now: float, thread: int) -> list[Event]:
    return events.select(
        db,
        """id IN (SELECT l.item_id FROM links l CROSS JOIN items e ON e.id = l.item_id
            WHERE l.thread_id = ?2 AND e.lapses_at >= ?1
            UNION SELECT item_id FROM flag_counts WHERE thread_id = ?2 AND link != 'checked')
        ORDER BY +lapses_at < ?1, abs(starts_at - ?1) LIMIT 12""",
        [now, thread],
    )
