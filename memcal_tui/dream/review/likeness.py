"""Whether two events could be one plan. It only nominates and guards: a model decides."""

from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY, HOUR
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import Plan, to_instant
from memcal_tui.text import words

MOVED_WITHIN = 14 * DAY
_FILLER = frozenset("a an and at for in of on s the to with".split())


def title_words(title: str) -> set[str]:
    return set(words(title)) - _FILLER


def alike(first: Plan, second: Plan, now: float, zone: ZoneInfo) -> bool:
    """At about the same time, or named alike and not far apart."""
    if recurrence.is_series(first):
        first, second = second, first
    at = to_instant(recurrence.nearest(first, now, zone).start, zone)
    reach = MOVED_WITHIN if title_words(first.title) & title_words(second.title) else HOUR
    near = recurrence.occurrences(second, at - reach, at + reach + 1, zone)
    return any(abs(to_instant(each.start, zone) - at) <= reach for each in near)
