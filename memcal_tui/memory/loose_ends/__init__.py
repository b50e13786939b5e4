"""Loose ends: to-dos, things waited for and unsettled plans. This module reads them."""

from datetime import tzinfo
from typing import Literal

from msgspec import Struct

from memcal_tui.clock import DAY
from memcal_tui.memory.items.item_store import Item, ItemReader
from memcal_tui.plans.model import is_all_day, to_instant
from memcal_tui.store import lapse
from memcal_tui.store.database import Database

LooseEndKind = Literal["todo", "waiting", "unsettled"]
LooseEndStatus = Literal["open", "done", "dropped"]
UNSETTLED_DAYS = 14
"""An unsettled plan that nobody has touched for this long is dropped."""


class Matter(Struct, frozen=True):
    """A loose end's fields. `due` and `remind_at` are moments, as in `plans.model`."""

    title: str
    kind: LooseEndKind
    status: LooseEndStatus = "open"
    due: str | None = None
    """A bare date lasts until that day ends."""
    remind_at: str | None = None
    """Always has a time of day."""
    who: str | None = None
    event: str | None = None
    """The public id of the event that it belongs to, or that it became."""


LooseEnd = Item[Matter]

READER = ItemReader("loose_end", "L", Matter)
select, by_ids, find, load = READER.select, READER.by_ids, READER.find, READER.load


def still_open(db: Database, zone: tzinfo) -> list[LooseEnd]:
    """The soonest due first, then those with no due time."""
    found = select(db, lapse.current("items", "?"), [lapse.NEVER])
    return sorted(found, key=lambda end: (due_instant(end.plan, zone), end.id))


def closed(db: Database, limit: int) -> list[LooseEnd]:
    """The last to change first."""
    # Every loose end has a `starts_at` of 0, which lets the index pass over the events.
    where = f"{lapse.lapsed('items', '?')} AND starts_at = 0 ORDER BY touched DESC LIMIT ?"
    return select(db, where, [lapse.NEVER, limit])


def every(db: Database) -> list[LooseEnd]:
    return select(db, "starts_at = 0 ORDER BY id")


def due_instant(matter: Matter, zone: tzinfo) -> float:
    if matter.due is None:
        return lapse.NEVER
    return to_instant(matter.due, zone) + (DAY - 1) * is_all_day(matter.due)


def is_overdue(matter: Matter, now: float, zone: tzinfo) -> bool:
    return matter.status == "open" and due_instant(matter, zone) < now
