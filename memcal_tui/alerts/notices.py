"""Puts waiting alerts into words: titles and times as they now stand, never a message's text."""

from collections.abc import Sequence
from typing import NamedTuple

from memcal_tui.alerts import open_news
from memcal_tui.alerts.alert_log import Alert, AlertKind, Delivery
from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.events import Event, clashes
from memcal_tui.memory.events.calendar.own_calendar import is_off
from memcal_tui.memory.items.hidden_items import rests_on_hidden
from memcal_tui.plans import recurrence, wording
from memcal_tui.plans.model import Occurrence, own_zone
from memcal_tui.text import one_line

_MOST_LINES = 5
_TITLE_CHARS = 60
_HEADINGS: dict[AlertKind, tuple[str, str]] = {
    "reminder": ("Reminder", "{} reminders"),
    "lead": ("A plan may have changed", "{} plans may have changed"),
    "clash": ("A new clash", "{} new clashes"),
}


class Notice(NamedTuple):
    title: str
    text: str


def notice_of(home: Home, batch: Sequence[Delivery]) -> Notice | None:
    """One for them all. None if each has been settled, muted or overtaken while it waited."""
    lines: dict[AlertKind, dict[str, None]] = {kind: {} for kind in _HEADINGS}
    with home.db.reading():
        with_news = open_news.by_item(home.db)
        for alert in (delivery.alert for delivery in batch):
            is_settled = alert.kind == "lead" and alert.item_id not in with_news
            if not is_settled and (line := _line(home, alert)):
                lines[alert.kind][line] = None
    headings = [
        _HEADINGS[kind][len(found) > 1].format(len(found)) for kind, found in lines.items() if found
    ]
    listed = [line for found in lines.values() for line in found]
    if rest := listed[_MOST_LINES:]:
        listed[_MOST_LINES:] = [f"and {len(rest):,} more"]
    return Notice(", ".join(headings).capitalize(), "\n".join(listed)) if listed else None


def _line(home: Home, alert: Alert) -> str | None:
    db, clock = home.db, home.clock
    if end := loose_ends.find(db, alert.item_id):
        if (end.plan.status, end.plan.remind_at) != ("open", alert.cause):
            return None
        if rests_on_hidden(db, end):
            return f"L{end.id}"
        due = end.plan.due and wording.when(end.plan.due, None, clock.zone, clock.today().year)
        title = one_line(end.plan.title, _TITLE_CHARS)
        return f"{title}, due {due.removesuffix(', all day')}" if due else title
    event = events.find(db, alert.item_id)
    if event is None or (one := recurrence.occurrence(event.plan, alert.occurrence)) is None:
        return None
    if rests_on_hidden(db, event):
        # The owner asked for a reminder, so it comes, but without the muted words.
        return f"E{event.id}" if alert.kind == "reminder" else None
    when = wording.when(one.start, None, clock.zone, clock.today().year, own_zone(event.plan))
    line = f"{one_line(one.title, _TITLE_CHARS)}, {when}"
    if alert.kind == "reminder":
        return None if is_off(one) and is_off(event.plan) else line
    if recurrence.span(one, clock.zone)[1] < clock.now() - DAY:
        return None
    if alert.kind == "lead":
        return line
    other = events.find(db, alert.other_id or 0)
    if other and not rests_on_hidden(db, other) and _overlap(home, event, one, other):
        return f"{line}, clashes with {one_line(other.plan.title, _TITLE_CHARS)}"
    return None


def _overlap(home: Home, event: Event, one: Occurrence, other: Event) -> bool:
    zone = home.clock.zone
    start, end = recurrence.span(one, zone)
    near = recurrence.occurrences(other.plan, start - DAY, end + DAY, zone)
    return bool(clashes.clashing([(event, one), *((other, theirs) for theirs in near)], zone))
