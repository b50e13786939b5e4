"""Careless generators make up a new UID for each download, or use one UID for everything."""

import re

from msgspec.structs import replace

from memcal_tui.archive.ingest.calendar_order import revision_of
from memcal_tui.home import Home
from memcal_tui.language.words import stems
from memcal_tui.memory import events
from memcal_tui.memory.events.calendar.entry_standing import Copy
from memcal_tui.plans.model import SERIES, to_instant
from memcal_tui.store.database import Database

_MOST_AT_ONE_TIME = 20
_RANDOM_UID = re.compile(r"(?=[^@]*\d)[^@]{16}")


def earlier_download(home: Home, copy: Copy) -> int | None:
    """The event that another file of the same source brought, alike in all but its UID."""
    plan = copy.entry.plan
    if copy.by_mail or copy.entry.partial:
        return None
    for event_id, source_name in home.db.rows(
        """SELECT e.id, s.name FROM (SELECT id, uid FROM items WHERE starts_at = :at LIMIT :most) e
        CROSS JOIN calendar_heads h ON h.uid = e.uid AND h.scope = ''
        CROSS JOIN messages m ON m.id = h.message_id CROSS JOIN messages new ON new.id = :message
        CROSS JOIN sources s ON s.id = m.source_id
        WHERE m.source_id = new.source_id AND m.kind = 'calendar'
        AND (m.arrived_at < new.arrived_at OR h.revision ->> 2 != :stamp)""",
        {
            "at": to_instant(plan.start, home.clock.zone),
            "most": _MOST_AT_ONE_TIME,
            "message": copy.message_id,
            "stamp": revision_of(copy.entry, SERIES).stamped_at,
        },
    ):
        event = events.find(home.db, event_id)
        if event and event.plan == plan and not _is_server(home, source_name):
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
    return not _RANDOM_UID.match(new.uid) or not _is_server(home, _source_of(home.db, copy))


def is_copied_already(db: Database, copy: Copy) -> bool:
    """Whether its thread has an event with this plan, made before the UID was used again."""
    linked = "id IN (SELECT item_id FROM links WHERE thread_id = ?)"
    plan = copy.entry.plan
    return any(
        replace(event.plan, status=plan.status) == plan
        for event in events.select(db, linked, [copy.thread_id])
    )


def _is_server(home: Home, source_name: str) -> bool:
    """There, two entries that are held at once are two entries."""
    source = home.config.sources.get(source_name)
    return source is not None and source.kind in ("caldav", "ics")


def _source_of(db: Database, copy: Copy) -> str:
    named = "SELECT s.name FROM threads t CROSS JOIN sources s ON s.id = t.source_id WHERE t.id = ?"
    return str(db.value(named, [copy.thread_id]))
