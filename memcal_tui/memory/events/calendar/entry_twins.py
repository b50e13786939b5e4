"""Careless generators make up a new UID for each download, or use one UID for everything."""

import re
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.archive import thread_rows
from memcal_tui.archive.ingest.calendar_order import revision_of
from memcal_tui.flags import links
from memcal_tui.home import Home
from memcal_tui.language.words import stems
from memcal_tui.memory import events
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.plans.model import SERIES, to_instant
from memcal_tui.store.database import Database

_MOST_AT_ONE_TIME = 20
_RANDOM_UID = re.compile(r"(?=[^@]*\d)[^@]{16}")


def earlier_download(home: Home, copy: Copy) -> int | None:
    """The event that another file of the same source brought, alike in all but its UID."""
    plan = copy.entry.plan
    if copy.by_mail or copy.entry.partial:
        return None
    starts_at = to_instant(plan.start, ZoneInfo(plan.zone))
    stamped_at = revision_of(copy.entry, SERIES).stamped_at
    for event_id in entry_copies.from_other_downloads(
        home.db, copy, starts_at, stamped_at, _MOST_AT_ONE_TIME
    ):
        event = events.find(home.db, event_id)
        if event and event.plan == plan and not _is_from_server(home, copy):
            return event.id
    return None


def reuses_uid(home: Home, copy: Copy, previous: Copy) -> bool:
    """Whether it has nothing in common with the entry that had its UID, nor claims to revise it."""
    new, old = copy.entry, previous.entry
    if new.partial or new.organizer or old.organizer or revision_of(new, SERIES).sequence != 0:
        return False
    if new.plan.start == old.plan.start or new.plan.status == "cancelled":
        return False
    if new.plan.title == old.plan.title or set(stems(new.plan.title)) & set(stems(old.plan.title)):
        return False
    if new.plan.location and new.plan.location == old.plan.location:
        return False
    if copy.by_mail:
        return copy.address != previous.address
    return not _RANDOM_UID.match(new.uid) or not _is_from_server(home, copy)


def is_copied_already(db: Database, copy: Copy) -> bool:
    """Whether its thread has an event with this plan, made before the UID was used again."""
    plan = copy.entry.plan
    return any(
        replace(event.plan, status=plan.status) == plan
        for event in events.by_ids(db, links.linked_items(db, [copy.thread_id]))
    )


def _is_from_server(home: Home, copy: Copy) -> bool:
    """There, two entries that are held at once are two entries."""
    thread = thread_rows.get(home.db, copy.thread_id)
    source = home.config.sources.get(thread.source) if thread else None
    return source is not None and source.kind in ("caldav", "graph", "ics")
