"""Finds what deserves an alert. It looks at how things stand, so sleep or a kill skips nothing."""

from collections.abc import Iterator
from itertools import islice

from memcal_tui.alerts import alert_config, alert_log, event_reminders, open_news
from memcal_tui.alerts.alert_log import Alert
from memcal_tui.clock import DAY, HOUR, MINUTE
from memcal_tui.flags import touches
from memcal_tui.home import Home
from memcal_tui.ids import event_and_key
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.events import clashes, event_listing
from memcal_tui.memory.events.calendar.own_calendar import is_off
from memcal_tui.memory.items.day_window import DAYS_AHEAD
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import to_instant

SOON_SECONDS = 2 * DAY
_LEADS_TOGETHER_SECONDS = HOUR
"""While a lead that was told of is open, those of the next hour belong to the same talk."""
_LOOK_AGAIN_SECONDS = 5 * MINUTE
_MOST_CLASHES = 200


def raise_due(home: Home) -> float:
    """Returns when to look again, if nothing is written before."""
    db, now = home.db, home.clock.now()
    outlets = [alert_config.APP, *alert_config.read(home.config).outlets]
    with db.reading():
        timed = [*_event_reminders(home, now), *_loose_end_reminders(home)]
        due = [alert for at, alert in timed if at <= now]
        due += [*_leads(home, now), *home.kept(_Clashes).current(home, now)]
    alert_log.add(db, now, due, outlets)
    return min([now + _LOOK_AGAIN_SECONDS, *(at for at, _ in timed if at > now)])


def _leads(home: Home, now: float) -> Iterator[Alert]:
    by_item = open_news.by_item(home.db)
    for event in events.by_ids(home.db, by_item):
        coming = recurrence.occurrences(event.plan, now, now + SOON_SECONDS, home.clock.zone)
        told, told_at = alert_log.last_lead(home.db, event.id)
        message_ids = by_item[event.id]
        is_same_talk = min(message_ids) <= told and now - told_at < _LEADS_TOGETHER_SECONDS
        if coming and max(message_ids) > told and not is_same_talk:
            yield Alert("lead", event.id, str(max(message_ids)), coming[0].key)


def _event_reminders(home: Home, now: float) -> Iterator[tuple[float, Alert]]:
    zone = home.clock.zone
    for event_id, reminder in event_reminders.current(home.db, now):
        if (event := events.find(home.db, event_id)) is None:
            continue
        if reminder.seconds_before is None:
            one = recurrence.nearest(event.plan, reminder.at, zone)
            if not is_off(event.plan):
                yield reminder.at, Alert("reminder", event_id, f"{reminder.at:.0f}", one.key)
            continue
        begin, finish = max(now - DAY, reminder.at), now + max(reminder.seconds_before, 0) + DAY
        for one in recurrence.occurrences(event.plan, begin, finish, zone):
            if not is_off(one):
                cause = f"{one.start} {reminder.seconds_before}"
                yield reminder.due_for(one.start, zone), Alert("reminder", event_id, cause, one.key)


def _loose_end_reminders(home: Home) -> Iterator[tuple[float, Alert]]:
    for end in loose_ends.still_open(home.db, home.clock.zone):
        if moment := end.plan.remind_at:
            yield to_instant(moment, home.clock.zone), Alert("reminder", end.id, moment)


class _Clashes:
    """Those of the brief's window, kept until an item or the day changes."""

    def __init__(self) -> None:
        self._found: tuple[object, list[Alert]] = None, []

    def current(self, home: Home, now: float) -> list[Alert]:
        version = touches.latest(home.db), home.clock.today()
        if version != self._found[0]:
            self._found = version, list(islice(_clashes(home, now), _MOST_CLASHES))
        return self._found[1]


def _clashes(home: Home, now: float) -> Iterator[Alert]:
    """Soonest first. Two series that meet every week are one clash, until either moves."""
    zone, finish = home.clock.zone, now + DAYS_AHEAD * DAY
    spans, times = [], {}
    for event in event_listing.touching(home.db, now, finish):
        for one in recurrence.occurrences(event.plan, now, finish, zone):
            if span := clashes.busy_span(event.id, one, zone):
                spans.append(span)
                moved = event.plan.overrides.get(one.key, {}).get("start")
                times[event.id, one.key] = moved or event.plan.start
    seen = set()
    for (event_id, key), others in clashes.overlapping(spans).items():
        for other_id, other_key in map(event_and_key, others):
            cause = f"{times[event_id, key]} E{other_id} {times[other_id, other_key]}"
            if event_id > other_id and (event_id, cause) not in seen:
                seen.add((event_id, cause))
                yield Alert("clash", event_id, cause, key, other_id)
