"""Keeps news of one date from changing a whole series."""

from memcal_tui.language import lexicon
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.times.repeats import speaks_of_onward
from memcal_tui.memory.support.case import Carrier, Case, Unread
from memcal_tui.text import folded

_READ_CHARS = 20_000


def too_wide(case: Case, field: str, found: Carrier) -> Unread | None:
    message = found.cited
    if not case.changes_many_dates or message.entries or field in ("recurrence", "zone", "title"):
        return None
    texts = [folded(other.text[:_READ_CHARS]) for other in case.cited]
    for_good = lexicon.pattern("status.for_good")
    if any(speaks_of_onward(text) or for_good.search(text) for text in texts):
        return None
    one_date = lexicon.pattern("status.one_off").search(folded(message.text[:_READ_CHARS])) or (
        field == "status" and named_days(Said(message.text, message.said_at), None, case.zone)
    )
    if not one_date:
        return None
    assert case.event
    return Unread(
        f"M{message.message} speaks of one date, not of the series: "
        f"name that occurrence, as in E{case.event.id}@{case.clock.today()}"
    )
