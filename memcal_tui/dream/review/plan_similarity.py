"""Whether two events could be one plan. It only nominates and guards: a model decides."""

from zoneinfo import ZoneInfo

from memcal_tui.clock import DAY, HOUR
from memcal_tui.language.places import distinctive_terms
from memcal_tui.language.words import stems, title_terms
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import SERIES, Occurrence, Plan, is_all_day, to_instant, to_local

MOVED_WITHIN = 14 * DAY


def title_words(title: str) -> set[str]:
    """Stems. A title of stop words alone keeps them."""
    return title_terms(title) or set(stems(title))


def alike(first: Plan, second: Plan, now: float, zone: ZoneInfo) -> bool:
    """At about the same time, or named alike and not far apart."""
    if recurrence.is_series(first):
        first, second = second, first
    at = to_instant(recurrence.nearest(first, now, zone).start, zone)
    reach = MOVED_WITHIN if title_words(first.title) & title_words(second.title) else HOUR
    near = recurrence.occurrences(second, at - reach, at + reach + 1, zone)
    return any(abs(to_instant(date.start, zone) - at) <= reach for date in near)


def agree(first: Plan, second: Plan, zone: ZoneInfo) -> bool:
    """Whether they could be one plan told twice: nothing in one contradicts the other."""
    if recurrence.is_series(first):
        first, second = second, first
    if recurrence.is_series(first) and first.recurrence != second.recurrence:
        return False
    one = recurrence.occurrence(first, SERIES)
    assert one
    other = recurrence.nearest(second, to_instant(one.start, zone) - HOUR, zone)
    names = one.location or "", other.location or ""
    places = [set(distinctive_terms(name)) or title_words(name) for name in names]
    if is_off(one) != is_off(other) or (all(places) and not _one_place(*places)):
        return False
    if one.start == other.start and not is_all_day(one.start):
        return True
    related = all(places) or bool(title_words(one.title) & title_words(other.title))
    if is_all_day(one.start) or is_all_day(other.start):
        return related and to_local(one.start, zone).date() == to_local(other.start, zone).date()
    return related and abs(to_instant(one.start, zone) - to_instant(other.start, zone)) <= HOUR


def is_off(plan: Plan | Occurrence) -> bool:
    return plan.status in ("cancelled", "declined")


def named_alike(first: str, second: str) -> bool:
    """One title only adds words to the other."""
    fewer, more = sorted((title_words(first), title_words(second)), key=len)
    return bool(fewer) and fewer <= more


def _one_place(first: set[str], second: set[str]) -> bool:
    """Most words of the shorter name are in the longer, and no house number differs."""
    numbers = [set(filter(str.isdigit, place)) for place in (first, second)]
    if all(numbers) and numbers[0].isdisjoint(numbers[1]):
        return False
    return 2 * len(first & second) > min(len(first), len(second))
