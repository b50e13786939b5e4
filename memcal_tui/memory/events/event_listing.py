"""Lists events by day, and words each one for the brief."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from memcal_tui import limits
from memcal_tui.errors import Refusal
from memcal_tui.ids import event_id
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.memory.items.day_window import TOUCHING, midnight, window_span
from memcal_tui.memory.items.item_kind import ItemListing
from memcal_tui.memory.outside_text import bare, in_quotes
from memcal_tui.plans import recurrence, wording
from memcal_tui.plans.model import Occurrence, Plan, own_zone, to_instant, to_local
from memcal_tui.store.database import Database
from memcal_tui.text import counted

_OTHER_DATES = 6
_EXCEPTIONS = 4
_ASKED_DATES = 7
_STANDINGS = {
    "confirmed": "last confirmed",
    "tentative": "tentative",
    "cancelled": "CANCELLED",
    "declined": "DECLINED",
}


def touching(db: Database, begin: float, finish: float) -> list[Event]:
    """The events that may have an occurrence in the span."""
    return events.select(db, TOUCHING, [begin, finish])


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


class EventListing(ItemListing[Plan]):
    def __init__(self, event: Event, today: date, zone: ZoneInfo) -> None:
        super().__init__(event, today, zone)
        dawn = midnight(today, zone)
        self.occurrences = recurrence.occurrences(event.plan, *window_span(today, zone), zone)
        self.in_window = bool(self.occurrences)
        if not self.in_window:
            self.occurrences = [recurrence.nearest(event.plan, dawn, zone)]
        self.spans = [recurrence.span(one, zone) for one in self.occurrences]
        timed = zip(self.occurrences, self.spans, strict=True)
        coming = [one for one, (start, end) in timed if end > dawn or start == dawn]
        self.coming = coming
        usual = (one for one in coming if one.status == event.plan.status)
        self.next = next(usual, coming[0] if coming else self.occurrences[-1])
        start = self.spans[self.occurrences.index(coming[0] if coming else self.next)][0]
        self.order = not coming, start if coming else -start, event.id

    def lines(self) -> str:
        item_id, plan, shown = self.item.id, self.item.plan, self.next
        zone, year = self.zone, self.today.year
        title = bare(plan.title, 60)
        standing = _STANDINGS[shown.status]
        lines = [f"E{item_id} {title} — {standing}: {_details(shown, plan, zone, year)}"]
        if shown.key in plan.overrides:
            lines[0] += f" That is {event_id(item_id, shown.key)}, an exception in its series."
        others = [one for one in self.occurrences if one is not shown]
        regular = [one for one in others if one.key not in plan.overrides]
        exceptions = [one for one in others if one.key in plan.overrides]
        if regular:
            lines.append(f"  Also {_dates(regular, shown, plan, zone, year)}")
        lines += map(self._own_line, exceptions[:_EXCEPTIONS])
        if rest := exceptions[_EXCEPTIONS:]:
            lines.append(f"  {counted(len(rest), 'more occurrence')} differ: see memcal_events.")
        return "\n".join(lines)

    def lines_within(self, begin: float, finish: float) -> list[str]:
        """Of a series, the occurrences in that span that `lines` leaves out."""
        plan = self.item.plan
        if not recurrence.is_series(plan):
            return []
        others = [one for one in self.occurrences if one is not self.next]
        regular = [one for one in others if one.key not in plan.overrides]
        exceptions = [one for one in others if one.key in plan.overrides]
        listed = [self.next, *regular[:_OTHER_DATES], *exceptions[:_EXCEPTIONS]]
        within = recurrence.occurrences(plan, begin, finish, self.zone)
        return [self._own_line(one) for one in within if one not in listed][:_ASKED_DATES]

    def _own_line(self, one: Occurrence) -> str:
        status = "" if one.status == "confirmed" else f"{_STANDINGS[one.status]}, "
        details = _details(one, self.item.plan, self.zone, self.today.year)
        return f"  {event_id(self.item.id, one.key)}: {status}{details}"


def _details(one: Occurrence, plan: Plan, zone: ZoneInfo, year: int) -> str:
    parts = [wording.when(one.start, one.end, zone, year, own_zone(plan), with_end=True)]
    if one.title != plan.title:
        parts.append(f'as "{in_quotes(one.title, 60)}"')
    if one.location:
        parts.append(bare(one.location, 100))
    text = ", ".join(parts)
    if one.free:
        text += " (shown as free)"
    return text if text.endswith(".") else f"{text}."


def _dates(
    regular: list[Occurrence], shown: Occurrence, plan: Plan, zone: ZoneInfo, year: int
) -> str:
    """A time is given wherever it is not that of the first line, and so is the series' place."""

    def clocks(one: Occurrence) -> tuple[datetime, datetime]:
        there = wording.differing_zone(one.start, zone, own_zone(plan))
        return to_local(one.start, there or zone), to_local(one.start, zone)

    usual = [local.time() for local in clocks(shown)]
    dates = [
        wording.day(clocks(one)[0], year)
        if [local.time() for local in clocks(one)] == usual
        else wording.when(one.start, one.end, zone, year, own_zone(plan), with_end=True)
        for one in regular[:_OTHER_DATES]
    ]
    text = "; ".join(dates)
    if rest := regular[_OTHER_DATES:]:
        text += f" and {len(rest)} more"
    if plan.location != shown.location:
        text += f", at {bare(plan.location or 'no stated place', 100)}"
    if plan.status != shown.status:
        text += f" ({plan.status})"
    return text if text.endswith(".") else f"{text}."
