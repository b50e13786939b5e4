"""Reads a plan's leads together with the talk around them, for the change that they make."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.api.views.suggestions import heard, odds, talk
from memcal_tui.api.views.suggestions.odds import Option
from memcal_tui.api.views.suggestions.place_options import place_options
from memcal_tui.api.views.suggestions.start_options import start_options
from memcal_tui.api.views.suggestions.status_options import no_change, status_options
from memcal_tui.api.views.suggestions.suggestion import Around, Suggested, Suggestion
from memcal_tui.archive import messages
from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.language.places import distinctive_terms
from memcal_tui.language.times.reading import named_days
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.support.event_naming import as_evidence_for
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.plans import recurrence
from memcal_tui.plans.model import SERIES, Occurrence, own_zone, to_instant, to_local

_MOST_STARTS = 4
_MOST_PLACES = 4
_SURE, _SURE_IF_CHECKED, _SURE_WITHOUT_A_WORD = 0.6, 0.35, 0.9
"""Least chances: as a rule; where the evidence check reads the same in plain words; and
where no word speaks of a change."""
_OFFERED, _BEST_OFFERED = 0.015, 0.0015
"""The best start is offered at a smaller chance, since typing it costs more than passing it."""
_PLACE_OFFERED, _PLACE_OFFERED_BESIDES, _LIKELY_PLACE = 0.02, 0.06, 0.4
"""A talk that has changed something else less often changes the place too."""


class Options(NamedTuple):
    one: Occurrence
    readings: list[Option]
    places: list[Option]


def suggested_change(home: Home, event: Event, around: Around) -> Suggestion | None:
    if (options := options_in(home, event, around)) is None:
        return None
    readings = odds.ranked(options.readings)
    is_read = _is_sure(*readings[0])
    timed = [(chance, one) for chance, one in readings if "start" in one.offer.values]
    starts = [one for chance, one in timed[:_MOST_STARTS] if chance >= _OFFERED]
    starts = starts or [one for chance, one in timed[:1] if chance >= _BEST_OFFERED]
    places = [(chance, one) for chance, one in odds.ranked(options.places) if one.offer.values]
    least = _PLACE_OFFERED_BESIDES if is_read else _PLACE_OFFERED
    likely = [one.offer for chance, one in places if chance >= least]
    marked = [
        one
        for _, one in places
        if all(map(one.signs.get, ("place_someones", "place_led_to", "place_lead")))
    ]
    is_moved = any(chance >= _LIKELY_PLACE for chance, _ in places)
    return Suggestion(
        # Either status can always be reached, since so much is said without a word for it.
        [one.offer for _, one in readings if "status" in one.offer.values or one in starts],
        _distinct(likely or [one.offer for one in marked[:1]]),
        reading=0 if is_read else None,
        occurrence=options.one.key,
        is_read=is_read,
        is_moved=is_moved,
    )


def _is_sure(chance: float, best: Option) -> bool:
    """Whether to fill it in, so that one key would write it."""
    if best.signs.get("nothing_moves") or best.signs.get("time_a_detail") == 1:
        return chance >= _SURE_WITHOUT_A_WORD
    is_plain = best.signs.get("one_speaker") or (
        best.signs.get("time_target") and best.signs.get("read_alone")
    )
    is_checked = is_plain and best.signs.get("read_together")
    return bool(best.offer.values) and chance >= (_SURE_IF_CHECKED if is_checked else _SURE)


def options_in(home: Home, event: Event, around: Around) -> Options | None:
    """None if no lead could be evidence."""
    lead_ids = dict(around.leads).keys()
    cited = as_evidence_for(home, event, talk.citable(home.db, lead_ids | around.near))
    if not (leads := [message for message in cited if message.message in lead_ids]):
        return None
    zone = ZoneInfo(name) if (name := own_zone(event.plan)) else home.clock.zone
    one = _occurrence_meant(event, leads, zone)
    said = heard.weighed(cited, around, one.title)
    since = event.stamps[SERIES]["start"].at if "start" in event.stamps[SERIES] else 0
    readings = [no_change(said)]
    if leads[-1].at >= since:
        news = [message for message in said if message.cited.at >= since]
        readings += [
            option
            for option in start_options(news, one, zone)
            if to_instant(option.offer.values["start"], zone) >= home.clock.now() - DAY
        ]
    else:
        news = said
    statuses = status_options(home, event, one, news)
    readings += [option for option in statuses if option.offer.values["status"] != one.status]
    return Options(one, readings, list(place_options(said, one, messages.own_names(home.db))))


def _distinct(places: list[Suggested]) -> list[Suggested]:
    """Without any that is a part of a likelier one."""
    kept: list[Suggested] = []
    for place in places:
        terms = distinctive_terms(place.values["location"])
        if not any(terms <= distinctive_terms(other.values["location"]) for other in kept):
            kept.append(place)
    return kept[:_MOST_PLACES]


def _occurrence_meant(event: Event, leads: list[Cited], zone: ZoneInfo) -> Occurrence:
    """Of a series, the first date that the leads name; failing that, the next."""
    at = leads[0].said_at
    if recurrence.is_series(event.plan):
        named = {
            first
            for lead in leads
            for first, last in named_days(lead.said, None, zone)
            if first == last
        }
        for one in recurrence.occurrences(event.plan, at, at + 62 * DAY, zone):
            if to_local(one.start, zone).date() in named:
                return one
    return recurrence.nearest(event.plan, at, zone)
