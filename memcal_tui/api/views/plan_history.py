"""One plan with its changes, their evidence and its threads."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from memcal_tui.archive import pages, thread_rows
from memcal_tui.archive.pages import Archived
from memcal_tui.archive.thread_rows import StoredThread
from memcal_tui.flags import counts, links
from memcal_tui.flags.counts import Flags
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry, Quote
from memcal_tui.memory.events import Event


class PlanHistory(Struct, frozen=True):
    event: Event | None
    """None once it has been withdrawn."""
    flags: Flags | None
    changes: list[LogEntry]
    """Newest first."""
    threads: list[StoredThread]


def find_event(home: Home, event_id: int) -> Event | None:
    return events.find(home.db, event_id)


def read_history(home: Home, event_id: int, limit: int) -> PlanHistory:
    db, event = home.db, find_event(home, event_id)
    event_id = event.id if event else event_id
    return PlanHistory(
        event,
        counts.by_item(db, home.clock.now()).get(event_id),
        change_history.of_item(db, event_id, limit)[::-1],
        list(thread_rows.by_ids(db, links.linked_threads(db, event_id)).values()),
    )


def changes_behind(home: Home, event: Event, but: Collection[int], limit: int) -> list[LogEntry]:
    """The latest of the changes that gave the plan its present values."""
    behind = {stamp.change for stamp in event.stamps[""].values()}.difference(but)
    return [change_history.entry(home.db, change_id) for change_id in sorted(behind)[-limit:]]


def cited_messages(home: Home, evidence: Sequence[Quote], chars: int) -> list[Archived]:
    return pages.fetch(home.db, [quote.message for quote in evidence], chars)
