"""Works out an end from a range, an "until", a length or an extension."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from memcal_tui.language.times.candidates import Candidate, agrees, from_moment
from memcal_tui.language.times.mention_values import Amount
from memcal_tui.language.times.resolve import add_months, at_hour, dates_of, hours_of, zone_of
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import TimeStatement
from memcal_tui.language.times.time_phrases import Phrase
from memcal_tui.plans.model import is_all_day, shifted_end, to_local, to_moment

_DAY = timedelta(days=1)


def end_of(candidate: Candidate, start: str, zone: ZoneInfo) -> str | None:
    """The end of the range that the candidate begins, if it begins one."""
    if candidate.until is None:
        return None
    ends = until_ends(candidate.until, to_local(start, zone), start, zone)
    return ends[0] if ends else None


def ends_in(
    statement: TimeStatement,
    said: datetime,
    start: str,
    held: tuple[str, str] | None,
    zone: ZoneInfo,
) -> list[str]:
    """`held` is the plan's present start and end."""
    begins, ends = from_moment(start, zone), []
    for member in statement.cast:
        phrase = member.phrase
        if member.role is Role.END or (member.role is Role.MINOR and phrase.clock):
            ends += until_ends(phrase, said, start, zone)
        elif member.role in (Role.TARGET, Role.PLAIN, Role.PERSONAL, Role.NAMING) and phrase.until:
            loose = Phrase(0, 0, phrase.day, phrase.clock, phrase.part)
            if agrees(loose, begins, said, zone):
                ends += until_ends(phrase.until, to_local(start, zone), start, zone)
    for amount in statement.amounts:
        if amount.use == "length":
            ends += after_amount(start, amount, zone)
        elif amount.use == "extension" and held and (end := shifted_end(*held, start)):
            ends += after_amount(end, amount, zone)
    return [end for end in ends if to_local(end, zone) > to_local(start, zone)]


def until_ends(last: Phrase, said: datetime, start: str, zone: ZoneInfo) -> list[str]:
    """The first moment after the start that the phrase can mean."""
    begins = to_local(start, zone)
    days = [begins.date(), begins.date() + _DAY]
    if last.day:
        days = _last_days(last, said, begins)
    if is_all_day(start):
        return [to_moment(day + _DAY) for day in days[:1] if last.day]
    if last.clock is None:
        return [to_moment(datetime.combine(day, begins.timetz())) for day in days[:1] if last.day]
    clock = last.clock
    hours = hours_of(clock, last.part)
    if not (clock.exact or last.part or (last.day and days and days[0] > begins.date())):
        hours = [timedelta(hours=clock.hour % 12 + half, minutes=clock.minute) for half in (0, 12)]
    moments = [at_hour(day, hour, zone_of(clock, zone, day)) for day in days for hour in hours]
    later = [moment for moment in moments if moment > begins]
    if last.day and days and days[0] > begins.date():
        return [to_moment(moment) for moment in later]
    return [to_moment(min(later))] if later else []


def _last_days(last: Phrase, said: datetime, begins: datetime) -> list[date]:
    assert last.day
    # "Until tomorrow" counts from when it was said, and "until Sunday" from the start.
    counted_from = said if last.day.ahead is not None or last.day.which else begins.replace(hour=12)
    return [day for day in dates_of(last.day, counted_from) if day >= begins.date()][:1]


def after_amount(moment: str, amount: Amount, zone: ZoneInfo) -> list[str]:
    local, sign = to_local(moment, zone), amount.signs[0]
    day = add_months(local.date(), sign * amount.months) + sign * amount.days * _DAY
    if is_all_day(moment):
        return [] if amount.minutes else [to_moment(day)]
    instant = datetime.combine(day, local.timetz()).timestamp() + sign * amount.minutes * 60
    return [to_moment(datetime.fromtimestamp(instant, zone))]
