"""What has changed in one Outlook calendar.

Graph tells of changes only inside a fixed window, and of a series as its occurrences there. So a
delta only names what to read: a series is then fetched whole, and whatever has left the window is
asked for by its id before it is taken for deleted.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.clock import DAY
from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context
from memcal_tui.sources.calendar.calendar_reader import CalendarReader
from memcal_tui.sources.outlook.graph_api import (
    DeltaLost,
    GraphApi,
    GraphCalendar,
    GraphDenied,
    Window,
)
from memcal_tui.sources.outlook.graph_events import EmailAddress, GraphEntry, icalendar_identity
from memcal_tui.sources.outlook.graph_icalendar import as_icalendar, zone_of
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import one_line

_PAST_SECONDS, _AHEAD_SECONDS = 30 * DAY, 730 * DAY
_WINDOW_KEPT_SECONDS = 7 * DAY


class HeldEvent(Struct, array_like=True):
    uid: str
    digest: int
    is_series: bool
    is_occurrence: bool
    """Of a series that the calendar lacks. Several can then share a UID."""


class CalendarPlace(Struct, omit_defaults=True):
    link: str = ""
    listed_at: float = 0
    held: dict[str, HeldEvent] = {}
    """By Graph's id."""
    unlisted: set[str] = set()
    """The held ids that a listing which is under way has not shown yet."""
    refused: set[str] = set()
    """The ids that Graph would not give. Each pass asks again."""
    left: list[HeldEvent] = []
    """Only a whole pass tells a deletion from a move to another id or calendar."""


class CalendarChanges:
    """One pass. At each batch, the place accounts for all that has been given."""

    def __init__(
        self,
        api: GraphApi,
        calendar: GraphCalendar,
        place: CalendarPlace,
        owner: EmailAddress,
        context: Context,
    ) -> None:
        self._api, self._calendar, self._place = api, calendar, place
        self._owner, self._context, self._now = owner, context, context.clock.now()
        self._window: Window = self._now - _PAST_SECONDS, self._now + _AHEAD_SECONDS
        self._fetched: set[str] = set()

    def batches(self) -> Iterator[Batch]:
        """None if nothing has changed: the link that is saved then serves again."""
        place = self._place
        if place.link and 0 <= self._now - place.listed_at < _WINDOW_KEPT_SECONDS:
            try:
                yield from self._follow(is_listing=False)
                return
            except DeltaLost:
                pass
        place.link = self._api.first_link(self._calendar, self._window)
        place.listed_at, place.unlisted = self._now, set(place.held)
        yield from self._follow(is_listing=True)

    def _follow(self, *, is_listing: bool) -> Iterator[Batch]:
        place = self._place
        for page in self._api.pages(place.link):
            if not (link := page.next_link or page.delta_link):
                raise SourceError("Microsoft Graph's list of changes was cut off. It is retried.")
            if not (page.value or is_listing or place.unlisted or place.refused):
                continue
            batch, before = Batch(), (place.held.copy(), place.refused.copy())
            try:
                self._read_page(page.value, batch)
                if not page.next_link:
                    self._settle_unlisted(batch)
            except SourceError:
                # The pass may go on to other calendars, and save this place without the batch.
                place.held, place.refused = before
                raise
            place.link = link
            yield batch

    def _read_page(self, items: list[dict[str, Any]], batch: Batch) -> None:
        place = self._place
        latest: dict[str, dict[str, Any] | None] = {}
        """By id: the event as it was listed, or None if it must be fetched."""
        for item in items:
            key = str(item.get("seriesMasterId") or item.get("id"))
            if "@removed" in item and key not in place.held:
                # An occurrence has an id of its own, and its removal does not name its series.
                latest |= {known: None for known, held in place.held.items() if held.is_series}
            elif item.get("type") == "singleInstance" and "@removed" not in item:
                latest[key] = item if "subject" in item else None
            elif item.get("type") != "occurrence" or key not in self._fetched:
                latest[key] = None
        for key, listed in latest.items():
            if listed:
                self._take(key, listed, batch)
            else:
                self._fetch(key, batch)
            self._fetched.add(key)
        place.unlisted -= latest.keys()

    def _settle_unlisted(self, batch: Batch) -> None:
        """Each was deleted, has passed out of the window, or was moved beyond its end."""
        place = self._place
        for key in sorted(place.unlisted | (place.refused - self._fetched)):
            entry = self._fetch(key, batch)
            if (
                key in place.unlisted
                and entry
                and entry.start.instant.timestamp() < self._window[0]
            ):
                place.held.pop(key, None)
        place.unlisted = set()

    def _fetch(self, key: str, batch: Batch) -> GraphEntry | None:
        place = self._place
        try:
            return self._take(key, self._api.event(self._calendar, key), batch)
        except GraphDenied:
            if key in place.held and key not in place.refused:
                batch.unreadable.append(place.held[key].uid)
            place.refused.add(key)
            return None

    def _take(self, key: str, raw: dict[str, Any] | None, batch: Batch) -> GraphEntry | None:
        held, entry = self._place.held.get(key), None
        self._place.refused.discard(key)
        if raw is None:
            self._place.left += [self._place.held.pop(key)] if held else []
            return None
        uid, occurrence = icalendar_identity(str(raw.get("iCalUId") or key))
        try:
            entry = msgspec.convert(raw, GraphEntry)
            found = self._read(entry)
        except (ValueError, OverflowError) as error:
            title = one_line(str(raw.get("subject") or "Untitled"), 60)
            why = f"{one_line(str(error), 160)} (changed {raw.get('lastModifiedDateTime')})"
            found = Batch(set_aside=[f"entry '{title}': {why}"], unreadable=[uid])
        said = [(message.text, message.entries[0].plan) for message in found.messages]
        digest = crc32(ascii((said, found.set_aside)).encode())
        if held is None or (held.uid, held.digest) != (uid, digest):
            batch.add(found)
        if held and held.uid != uid:
            self._place.left.append(held)
        is_series = bool(raw.get("recurrence"))
        self._place.held[key] = HeldEvent(uid, digest, is_series, bool(occurrence))
        return entry

    def _read(self, entry: GraphEntry) -> Batch:
        clock, owner = self._context.clock, self._owner
        starts = partial(self._api.regular_starts, self._calendar, entry.id, self._window)
        text = as_icalendar(entry, zone_of(entry, clock.zone, starts), owner)
        own = [owner.address, owner.name]
        if entry.is_organizer and entry.organizer and entry.organizer.email_address:
            own.append(entry.organizer.email_address.address)
        me = self._context.me | {name.casefold() for name in own if name}
        found = Batch()
        for batch in CalendarReader(text, ReadOptions(clock.zone, self._now, me), "It").batches():
            found.add(batch)
        for message in found.messages:
            # Graph tells no SEQUENCE. Taken for 0, each copy would seem older than its invitation.
            (read,) = message.entries
            revisions = {key: replace(one, sequence=None) for key, one in read.revisions.items()}
            message.entries, message.current = (replace(read, revisions=revisions),), True
        return found
