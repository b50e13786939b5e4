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
        coming = [one for one in self.occurrences if recurrence.span(one, zone)[1] > dawn]
        usual = (one for one in coming if one.status == event.plan.status)
        self.next = next(usual, coming[0] if coming else self.occurrences[-1])
        start, end = recurrence.span(coming[0] if coming else self.next, zone)
        self.order = end <= dawn, start if end > dawn else -start, event.id

    def lines(self) -> str:
        item_id, plan, shown = self.item.id, self.item.plan, self.next
        zone, year = self.zone, self.today.year
        title = bare(plan.title, 60)
        lines = [f"E{item_id} {title} — last confirmed: {_details(shown, plan, zone, year)}"]
        if shown.key in plan.overrides:
            lines[0] += f" That is {event_id(item_id, shown.key)}, an exception in its series."
        others = [one for one in self.occurrences if one is not shown]
        regular = [one for one in others if one.key not in plan.overrides]
        exceptions = [one for one in others if one.key in plan.overrides]
        if regular:
            lines.append(f"  Also {_dates(regular, shown, plan, zone, year)}")
        lines += [
            f"  {event_id(item_id, one.key)}: {_details(one, plan, zone, year)}"
            for one in exceptions[:_EXCEPTIONS]
        ]
        if rest := exceptions[_EXCEPTIONS:]:
            lines.append(f"  {counted(len(rest), 'more occurrence')} differ: see memcal_events.")
        return "\n".join(lines)


def _details(one: Occurrence, plan: Plan, zone: ZoneInfo, year: int) -> str:
    parts = [wording.when(one.start, one.end, zone, year, own_zone(plan))]
    if one.title != plan.title:
        parts.append(f'as "{in_quotes(one.title, 60)}"')
    if one.location:
        parts.append(bare(one.location, 100))
    text = ", ".join(parts)
    if one.status != "confirmed":
        text = f"{one.status.upper()}, {text}"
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
        else wording.when(one.start, None, zone, year, own_zone(plan))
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
