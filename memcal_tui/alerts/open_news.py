"""The messages that count as news of an item, for alerts."""

from collections import defaultdict

from memcal_tui.flags import leads
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.store.database import Database


def by_item(db: Database) -> dict[int, list[int]]:
    """Open leads, and changed calendar entries, which the gate has no need to score."""
    found: dict[int, list[int]] = defaultdict(list)
    scored = [(lead.item_id, lead.message_id) for lead in leads.open_leads(db)]
    for item_id, message_id in scored + entry_copies.behind_open_proposals(db):
        found[item_id].append(message_id)
    return found
