"""The items of the brief's window, kept between turns and caught up by what was touched."""

import threading
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.brief import unwatched_items
from memcal_tui.flags import touches
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.changes import recent_changes
from memcal_tui.memory.changes.recent_changes import MOVED_MARK_SECONDS, RecentMove
from memcal_tui.memory.events import event_listing
from memcal_tui.memory.events.calendar.own_calendar import own_calendar_differs
from memcal_tui.memory.events.clashes import BusySpan, busy_span, overlapping
from memcal_tui.memory.events.event_listing import EventListing
from memcal_tui.memory.items.day_window import TOUCHING, window_span
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.items.item_store import Item
from memcal_tui.memory.loose_ends.loose_end_kind import LooseEndListing
from memcal_tui.plans import recurrence
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json

Clashes = dict[int, dict[str, list[str]]]
"""By event id and occurrence key, the public ids of what it overlaps."""


class WordedItem(NamedTuple):
    """An item as a brief words it."""

    block: str
    """With what must stand with it wherever it is shown."""
    says_no_lead: bool
    possible_line: str
    """Names the threads that may be related, if there are any."""


class AgendaEntry:
    """An item as its kind sees it today, with what the brief has since worked out about it."""

    def __init__(self, kind: ItemKind[Any], item: Item[Any], today: date, zone: ZoneInfo) -> None:
        self.kind, self.item, self.public_id = kind, item, kind.public_id(item.id)
        self.seen = kind.listing(item, today, zone)
        self.event = self.seen if isinstance(self.seen, EventListing) else None
        self.overdue = isinstance(self.seen, LooseEndListing) and self.seen.overdue
        self.place = self.event is None, self.seen.order
        """Where it stands in the brief: events first, each kind by time."""
        self._footing: unwatched_items.Footing | None = None
        self.worded: tuple[object, WordedItem] | None = None
        """Its last entry in a brief, after what that depended on."""
        self._own_calendar: str | None = None
        self._moves: dict[str, RecentMove] | None = None

    @cached_property
    def lines(self) -> str:
        return self.seen.lines()

    def footing(self, db: Database) -> unwatched_items.Footing:
        self._footing = self._footing or unwatched_items.footing(db, self.item, self.kind)
        return self._footing

    def own_calendar(self, home: Home) -> str:
        """A sentence, if the owner's calendar lacks a correction."""
        if self._own_calendar is None:
            changed = self.event and self.item.version > 1
            self._own_calendar = (
                changed and own_calendar_differs(home.db, self.item, home.clock)
            ) or ""
        return self._own_calendar

    def moves(self, db: Database, now: float) -> dict[str, RecentMove]:
        """Its recent moves, by occurrence key."""
        if self._moves is None:
            changed = self.event and self.item.version > 1
            found = recent_changes.moves(db, now, [self.item.id]) if changed else {}
            self._moves = {key: move for (_, key), move in found.items()}
        return self._moves and {
            key: move for key, move in self._moves.items() if move.at > now - MOVED_MARK_SECONDS
        }

    @cached_property
    def busy(self) -> list[BusySpan]:
        coming = self.event.coming if self.event else ()
        return [span for one in coming if (span := busy_span(self.item.id, one, self.seen.zone))]

    def falls_in(self, begin: float, finish: float) -> bool:
        """For a span inside the window."""
        due = self.seen.order[1]
        spans = self.event.spans if self.event else [] if self.overdue else [(due, due)]
        return any(start < finish and (end > begin or start == begin) for start, end in spans)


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
        self._clashes: Clashes | None = None
        self._compared: tuple[list[BusySpan], Clashes] = [], {}
        self._by_span: dict[tuple[float, float], list[AgendaEntry]] = {}

    def listings(
        self, home: Home, also: Collection[int]
    ) -> tuple[list[AgendaEntry], dict[int, AgendaEntry]]:
        """Those in the window, in order; and those of `also`, wherever they fall."""
        db, clock = home.db, home.clock.stopped()
        day = clock.today(), clock.zone
        touched = touches.latest(db)
        with self._lock:
            if (day, touched) != (self._day, self._touched):
                self._catch_up(db, day, touched)
            if missing := [item_id for item_id in also if item_id not in self._listings]:
                self._read(db, day, f"id IN {json_list()}", [to_json(missing)])
            return self._in_window, {
                item_id: self._listings[item_id] for item_id in also if item_id in self._listings
            }

    def clashes(self) -> Clashes:
        """Among what is to come in the window. Call `listings` first."""
        with self._lock:
            if self._clashes is None:
                spans = [span for listing in self._in_window for span in listing.busy]
                # Most writes move nothing.
                if spans != self._compared[0]:
                    found: Clashes = {}
                    for (item_id, key), others in overlapping(spans).items():
                        found.setdefault(item_id, {})[key] = others
                    self._compared = spans, found
                self._clashes = self._compared[1]
            return self._clashes

    def within(self, home: Home, begin: float, finish: float) -> list[AgendaEntry]:
        """Those that fall in the span, in order, also outside the window. Call `listings` first."""
        zone = home.clock.zone
        opens, closes = window_span(home.clock.today(), zone)
        if begin < opens or finish > closes:
            touching = event_listing.touching(home.db, begin, finish)
            happening = [
                e.id for e in touching if recurrence.occurrences(e.plan, begin, finish, zone)
            ]
            return sorted(self.listings(home, happening)[1].values(), key=lambda one: one.place)
        with self._lock:
            if (begin, finish) not in self._by_span:
                inside = [one for one in self._in_window if one.falls_in(begin, finish)]
                self._by_span[begin, finish] = inside
            return self._by_span[begin, finish]

    def _catch_up(self, db: Database, day: tuple[date, ZoneInfo], touched: int) -> None:
        begin, finish = window_span(*day)
        afresh = day != self._day or touched < self._touched
        # If reading fails, the next turn starts afresh.
        self._day, self._clashes, self._by_span = None, None, {}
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
