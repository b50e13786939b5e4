"""Which items must not leave the machine in a calendar or an alert."""

from typing import Any

from memcal_tui.archive import messages
from memcal_tui.archive.privacy import expiries
from memcal_tui.memory.items.claims import UNCARRIED
from memcal_tui.memory.items.item_store import Item
from memcal_tui.store.database import Database
from memcal_tui.store.visibility import THREAD_HIDDEN


def rests_on_hidden(db: Database, item: Item[Any]) -> bool:
    """Whether one of its threads is muted, or a muted or purged message gave one of its values."""
    carriers = {stamp.message for scope in item.stamps.values() for stamp in scope.values()}
    carriers.discard(UNCARRIED)
    muted = f"""SELECT 1 FROM links l CROSS JOIN threads t ON t.id = l.thread_id
        WHERE l.item_id = ? AND {THREAD_HIDDEN}"""
    if hidden := carriers.difference(messages.visible_ids(db, carriers)):
        expired = expiries.expired_unmuted(db, hidden)
        if len(expired) < len(hidden) or messages.any_sender_muted(db, expired):
            return True
    return bool(db.value(muted, [item.id]))
