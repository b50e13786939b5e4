"""Events, the first kind of item. This module reads them, and returns no item of another kind."""

from memcal_tui import ids
from memcal_tui.memory.items.item_store import Item, ItemReader
from memcal_tui.memory.items.item_store import family as family
from memcal_tui.memory.items.item_store import surviving as surviving
from memcal_tui.plans.model import Plan
from memcal_tui.store.database import Database

Event = Item[Plan]

READER = ItemReader("event", "E", Plan)
select, by_ids, find, load = READER.select, READER.by_ids, READER.find, READER.load


def resolve(db: Database, public: str) -> tuple[Event, str]:
    """The event that a public id names, and the occurrence's key or an empty string."""
    event_id, key = surviving(db, *ids.event_and_key(public))
    return load(db, event_id), key
