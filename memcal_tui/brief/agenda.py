"""The items of the brief's window, kept between turns and caught up by what was touched."""

import threading
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from memcal_tui.brief import unwatched_items
from memcal_tui.flags import touches
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.events.event_listing import EventListing
from memcal_tui.memory.items.day_window import TOUCHING, window_span
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.items.item_store import Item
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json


class AgendaEntry:
    """An item as its kind sees it today, with what the brief has since worked out about it."""

    def __init__(self, kind: ItemKind[Any], item: Item[Any], today: date, zone: ZoneInfo) -> None:
        self.kind, self.item, self.public_id = kind, item, kind.public_id(item.id)
        self.seen = kind.listing(item, today, zone)
        self._footing: unwatched_items.Footing | None = None

    @cached_property
    def lines(self) -> str:
        return self.seen.lines()

    def footing(self, db: Database) -> unwatched_items.Footing:
        self._footing = self._footing or unwatched_items.footing(db, self.item, self.kind)
        return self._footing


def event_listings(home: Home, also: Collection[int]) -> dict[int, EventListing]:
    """The events in the window and those of `also`, by id. Use inside `db.reading()`."""
    in_window, others = home.kept(Agenda).listings(home, also)
    seen = (listing.seen for listing in (*in_window, *others.values()))
    return {one.item.id: one for one in seen if isinstance(one, EventListing)}


class Agenda:
    """Use inside `db.reading()`, through `home.kept(Agenda)`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._day: tuple[date, ZoneInfo] | None = None
        self._touched = 0
        self._listings: dict[int, AgendaEntry] = {}
        self._in_window: list[AgendaEntry] = []

    def listings(
        self, home: Home, also: Collection[int]
    ) -> tuple[list[AgendaEntry], dict[int, AgendaEntry]]:
        """Those in the window, in order; and those of `also`, wherever they fall."""
        db, day = home.db, (home.clock.today(), home.clock.zone)
        touched = touches.latest(db)
        with self._lock:
            if (day, touched) != (self._day, self._touched):
                self._catch_up(db, day, touched)
            if missing := [item_id for item_id in also if item_id not in self._listings]:
                self._read(db, day, f"id IN {json_list()}", [to_json(missing)])
            return self._in_window, {n: self._listings[n] for n in also if n in self._listings}

    def _catch_up(self, db: Database, day: tuple[date, ZoneInfo], touched: int) -> None:
        begin, finish = window_span(*day)
        afresh = day != self._day or touched < self._touched
        # If reading fails, the next turn starts afresh.
        self._day = None
        if afresh:
            self._listings = {}
            self._read(db, day, TOUCHING, [begin, finish])
        else:
            for item_id in touches.since(db, self._touched):
                self._listings.pop(item_id, None)
            fresh = f"touched > ? AND {lapse.current('+items', '?')}"
            self._read(db, day, fresh, [self._touched, begin])
        inside = (listing for listing in self._listings.values() if listing.seen.in_window)
        self._in_window = sorted(inside, key=lambda listing: listing.seen.order)
        self._day, self._touched = day, touched

    def _read(
        self, db: Database, day: tuple[date, ZoneInfo], where: str, parameters: list[object]
    ) -> None:
        for kind in kinds.KINDS:
            for item in kind.stored.select(db, where, parameters):
                self._listings[item.id] = AgendaEntry(kind, item, *day)
