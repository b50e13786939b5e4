"""Finds the occurrence from which a change to a series holds."""

from collections.abc import Sequence
from datetime import datetime, time
from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.times.repeats import speaks_of_onward
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.support.series_reach import names_a_date
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.plans.model import Plan, to_instant, to_local
from memcal_tui.plans.recurrence import occurrence, occurrences

_SEARCHED_DAYS = 800


def first_key(event: Event, key: str, start: str | None) -> str:
    """The occurrence from which a change runs: the one named, or the next after that date."""
    plan, zone = event.plan, ZoneInfo(event.plan.zone)
    if not plan.recurrence:
        raise Refusal(f"E{event.id} has no rule of repeating. Correct each date by itself.")
    if start == plan.start and plan.start[:10] <= key and not occurrence(plan, key):
        # This very change was made before, and took that occurrence away.
        return _from(plan, to_instant(start, zone)) or key
    try:
        found = key if occurrence(plan, key) else _from(plan, to_instant(key[:10], zone))
    except ValueError:
        found = None
    if found is None:
        raise Refusal(f"E{event.id} has no occurrence on or after {key}. See 'events'.")
    return found


def implied_key(plan: Plan, start: str | None, cited: Sequence[Cited]) -> str | None:
    """Where a change to a whole series begins, if the messages leave its earlier dates alone."""
    if not plan.recurrence or not cited:
        return None
    zone, said_at = ZoneInfo(plan.zone), cited[-1].said_at
    first_day = None
    if onward := [message for message in cited if speaks_of_onward(message.text)]:
        today = datetime.fromtimestamp(said_at, zone).date()
        named = named_days(Said(onward[-1].text, onward[-1].said_at), None, zone)
        first_day = min((first for first, _ in named if first > today), default=None)
        first_day = to_local(start, zone).date() if start and first_day else first_day
    if to_instant(plan.start, zone) > said_at and not any(names_a_date(m.text) for m in cited):
        # "Sundays from now on" leaves no date of a series that has yet to begin.
        return None
    if first_day:
        since = datetime.combine(first_day, time(), zone).timestamp()
    elif start and to_instant(start, zone) > said_at:
        since = said_at
    else:
        return None
    return _from(plan, since) if to_instant(plan.start, zone) < since else None


def _from(plan: Plan, since: float) -> str | None:
    zone = ZoneInfo(plan.zone)
    for days in (8, _SEARCHED_DAYS):
        for one in occurrences(plan, since, since + days * DAY, zone):
            if to_instant(one.start, zone) >= since:
                return one.key
    return None
