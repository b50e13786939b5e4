"""The events of the brief's window, kept between turns and caught up by what was touched."""

import threading
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from memcal_tui import limits
from memcal_tui.brief import unwatched_items
from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import Occurrence, to_instant
from memcal_tui.store.database import Database, json_list, to_json

DAYS_AHEAD = 30


def window(today: date) -> tuple[date, date]:
    """Yesterday to 30 days ahead; the second date is excluded."""
    return today - timedelta(days=1), today + timedelta(days=DAYS_AHEAD + 1)


def midnight(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def touching(db: Database, begin: float, finish: float) -> list[Event]:
    """The events that may have an occurrence in the span."""
    return events.select(db, "lapses_at >= ? AND +starts_at < ?", [begin, finish + DAY])


def occurring(
    chosen: list[Event],
    begin: float,
    finish: float,
    zone: ZoneInfo,
    or_nearest_to: float | None = None,
) -> list[tuple[Event, Occurrence]]:
    """Their occurrences in the span, by start. An event with none there can give its nearest."""
    found = []
    for event in chosen:
        within = recurrence.occurrences(event.plan, begin, finish, zone)
        if or_nearest_to and not within:
            within = [recurrence.nearest(event.plan, or_nearest_to, zone)]
        found += [(event, one) for one in within]
        if len(found) >= limits.OCCURRENCES:
            raise Refusal(
                f"That is {limits.OCCURRENCES:,} occurrences or more. Ask for fewer days."
            )
    return sorted(found, key=lambda pair: (to_instant(pair[1].start, zone), pair[0].id))


class Listing:
    """An event as seen today."""

    def __init__(self, event: Event, today: date, zone: ZoneInfo) -> None:
        begin, finish = (midnight(day, zone) for day in window(today))
        dawn = midnight(today, zone)
        self.event = event
        self.occurrences = recurrence.occurrences(event.plan, begin, finish, zone)
        self.in_window = bool(self.occurrences)
        if not self.in_window:
            self.occurrences = [recurrence.nearest(event.plan, dawn, zone)]
        coming = [one for one in self.occurrences if recurrence.span(one, zone)[1] > dawn]
        usual = (one for one in coming if one.status == event.plan.status)
        self.next = next(usual, coming[0] if coming else self.occurrences[-1])
        start, end = recurrence.span(coming[0] if coming else self.next, zone)
        self.order = end <= dawn, start if end > dawn else -start, event.id
        """What is to come by its start, then what is over."""
        self.line: str | None = None
        """Its wording in the brief, once that has been needed."""
        self._footing: unwatched_items.Footing | None = None

    def footing(self, db: Database) -> unwatched_items.Footing:
        self._footing = self._footing or unwatched_items.footing(db, self.event)
        return self._footing


class Agenda:
    """Use inside `db.reading()`, through `home.kept(Agenda)`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._day: tuple[date, ZoneInfo] | None = None
        self._touched = 0
        self._listings: dict[int, Listing] = {}
        self._in_window: list[Listing] = []

    def listings(
        self, home: Home, also: Collection[int]
    ) -> tuple[list[Listing], dict[int, Listing]]:
        """Those in the window, in order; and those of `also`, wherever they fall."""
        db, day = home.db, (home.clock.today(), home.clock.zone)
        touched = db.value("SELECT coalesce(max(touched), 0) FROM items")
        with self._lock:
            if (day, touched) != (self._day, self._touched):
                self._catch_up(db, day, touched)
            if missing := [number for number in also if number not in self._listings]:
                for event in events.select(db, f"id IN {json_list()}", [to_json(missing)]):
                    self._listings[event.id] = Listing(event, *day)
            return self._in_window, {n: self._listings[n] for n in also if n in self._listings}

    def _catch_up(self, db: Database, day: tuple[date, ZoneInfo], touched: int) -> None:
        begin, finish = (midnight(edge, day[1]) for edge in window(day[0]))
        if day != self._day or touched < self._touched:
            self._listings = {}
            fresh = touching(db, begin, finish)
        else:
            for number in db.column("SELECT id FROM items WHERE touched > ?", [self._touched]):
                self._listings.pop(number, None)
            fresh = events.select(db, "touched > ? AND +lapses_at >= ?", [self._touched, begin])
        self._day = None
        self._listings.update({event.id: Listing(event, *day) for event in fresh})
        inside = (listing for listing in self._listings.values() if listing.in_window)
        self._in_window = sorted(inside, key=lambda listing: listing.order)
        self._day, self._touched = day, touched
