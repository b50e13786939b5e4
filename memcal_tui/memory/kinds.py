"""The kinds of item. A new kind is registered by adding it to `KINDS`."""

from typing import Any

from memcal_tui import ids
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.loose_ends.loose_end_kind import LOOSE_ENDS
from memcal_tui.store.database import Database

KINDS: list[ItemKind[Any]] = [EVENTS, LOOSE_ENDS]


def named(name: str) -> ItemKind[Any]:
    return next(kind for kind in KINDS if kind.stored.name == name)


def of_item(db: Database, item_id: int) -> ItemKind[Any]:
    """An id that was never given out counts as an event's, which `load` then refuses."""
    name = item_store.kind_name(db, item_store.surviving(db, item_id)[0])
    return named(name) if name else EVENTS


def load(db: Database, item_id: int) -> item_store.Item[Any]:
    return of_item(db, item_id).stored.load(db, item_id)


def resolve(db: Database, public: str) -> tuple[item_store.Item[Any], str]:
    """The item that `E42`, `E42@2027-03-06` or `L5` names, and the occurrence's key or ""."""
    if ids.is_loose_end(public):
        return LOOSE_ENDS.stored.load(db, ids.number(public, "L")), ""
    event_id, key = item_store.surviving(db, *ids.event_and_key(public))
    return EVENTS.stored.load(db, event_id), key


def public_id(db: Database, item_id: int) -> str:
    return of_item(db, item_id).public_id(item_id)
