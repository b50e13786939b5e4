"""The calendar entries that a cited message carries, and whether they still stand."""

from typing import Literal

import msgspec

from memcal_tui.archive.ingest import calendar_order
from memcal_tui.archive.ingest.calendar_order import compare, revision_of, scopes_of
from memcal_tui.sources.records import Entry
from memcal_tui.store.database import Database

Doubt = Literal["older", "foreign"]
DOUBTS: dict[Doubt, str] = {
    "older": "it seems to be an older copy of the calendar entry",
    "foreign": "it is not from the entry's organizer or the owner's calendar",
}


def cited_entries(db: Database, message_id: int) -> list[tuple[Entry, str | None]]:
    """A message's entries, each with why it cannot settle anything, if it cannot."""
    found: list[tuple[Entry, str | None]] = []
    for stored, doubt in db.rows(
        "SELECT entry, doubt FROM calendar_entries WHERE message_id = ?", [message_id]
    ):
        entry = msgspec.json.decode(stored, type=Entry)
        if entry.is_notice:
            continue
        heads = calendar_order.heads(db, entry.uid)
        replaced = any(
            (head := heads.get(scope))
            and head.message_id > message_id
            and compare(revision_of(entry, scope), head.revision) in ("older", "unclear")
            for scope in scopes_of(entry)
        )
        found.append((entry, DOUBTS[doubt or "older"] if doubt or replaced else None))
    return found
