"""Keeps news of one date from changing a whole series, or another of its dates."""

from datetime import date

from memcal_tui.clock import DAY
from memcal_tui.language import lexicon
from memcal_tui.language.times.mention_values import Day
from memcal_tui.language.times.mentions import scan
from memcal_tui.language.times.reading import named_days
from memcal_tui.language.times.repeats import speaks_of_onward
from memcal_tui.language.times.tokens import tokenise
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.cited import Carrier, Cited, Unread
from memcal_tui.plans.model import SERIES, to_instant, to_local
from memcal_tui.plans.recurrence import occurrence, occurrences
from memcal_tui.text import folded


def too_wide(case: EventCase, field: str, found: Carrier) -> Unread | None:
    message = found.cited
    if not case.changes_many_dates or message.entries or field in ("recurrence", "zone", "title"):
        return None
    if _lasts(case):
        return None
    one_date = lexicon.pattern("status.one_off").search(folded(message.text)) or (
        field == "status" and named_days(message.said, None, case.zone)
    )
    if not (one_date or _names_one_of_its_dates(case, message)):
        return None
    assert case.event
    return Unread(
        f"M{message.message} speaks of one date, not of the series: "
        f"name that occurrence, as in E{case.event.id}@{case.clock.today()}"
    )


def other_date(case: EventCase, field: str, found: Carrier) -> Unread | None:
    """ "Tonight we are in the hall" says nothing of next week."""
    if case.event is None or case.scope == SERIES or case.draft.onward or found.cited.entries:
        return None
    held = occurrence(case.event.plan, case.scope)
    if held is None or field not in ("location", "people", "end") or "start" in case.given:
        return None
    made = case.event.stamps[SERIES]["start"]
    if found.cited.message == made.message or _lasts(case):
        return None
    days = {to_local(moment, case.zone).date() for moment in (held.start, case.scope[:10])}
    named = [
        stretch for message in case.cited for stretch in named_days(message.said, None, case.zone)
    ]
    if not named or any(covers(named, day) for day in days):
        return None
    return Unread(f"the cited messages speak of {named[0][0]}, not of this date")


def covers(stretches: list[tuple[date, date]], day: date) -> bool:
    return any(first <= day <= last for first, last in stretches)


def names_a_date(text: str) -> bool:
    """By its number, as in "on the 18th"."""
    values = (mention.value for mention in scan(tokenise(text)))
    return any(isinstance(value, Day) and value.is_dated for value in values)


def _lasts(case: EventCase) -> bool:
    for_good = lexicon.pattern("status.for_good")
    return any(
        speaks_of_onward(message.text) or for_good.search(folded(message.text))
        for message in case.cited
    )


def _names_one_of_its_dates(case: EventCase, message: Cited) -> bool:
    """A weekday alone may mean them all."""
    assert case.event
    plan = case.event.plan
    if "recurrence" in case.given or to_instant(plan.start, case.zone) > message.said_at:
        return False
    if not names_a_date(message.text):
        return False
    starts = (
        to_instant(first.isoformat(), case.zone)
        for first, last in named_days(message.said, None, case.zone)
        if first == last
    )
    return any(any(occurrences(plan, start, start + DAY, case.zone)) for start in starts)
