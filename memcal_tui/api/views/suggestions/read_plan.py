"""Reads a new plan's title, time and place in the message that put it on notice."""

from collections.abc import Collection
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.api.views.suggestions import talk
from memcal_tui.api.views.suggestions.plan_title import title_in
from memcal_tui.api.views.suggestions.suggestion import Suggested, Suggestion
from memcal_tui.api.views.suggestions.word_runs import (
    READ_CHARS,
    names_occasion,
    phrases_in,
    venue_of,
)
from memcal_tui.archive import messages
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.clock import DAY, Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language import lexicon
from memcal_tui.language.places import offered_names, offered_places
from memcal_tui.language.places.terms import is_venue
from memcal_tui.language.times.mentions import TimeOfDay, find_mentions
from memcal_tui.language.times.reading import Held, Reading, Said, named_days, read_starts
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import read_statement, words_a_change
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.words import words
from memcal_tui.memory.events.support.event_case import as_said
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.plans.model import Fields, is_all_day, to_instant, to_local, to_moment
from memcal_tui.text import folded, own_words

_MOST_OFFERS = 4
_MOST_LISTED = 8
_LINE_CHARS = 100
_SHORT_REPLY_WORDS = 8


def suggested_plan(
    home: Home, message_ids: Collection[int], near_ids: Collection[int] = ()
) -> Suggestion | None:
    """None if no day to come can be read."""
    cited = talk.citable(home.db, {*message_ids, *near_ids})
    asked = [message for message in cited if message.message in message_ids]
    stored = messages.get(home.db, asked[0].message, to_owner=True, chars=0) if asked else None
    if stored is None:
        return None
    if len(asked) == 1 and (listed := _listed(home, asked[0], stored)):
        return Suggestion(listed, [], reading=0)
    if not (starts := _starts(home, asked, cited)):
        return None
    marked = [
        Suggested({"location": place}, (message.message,))
        for message in asked
        for place in _places(message)
    ]
    places = [offer.values["location"] for offer in marked]
    title = title_in(asked[0].text, stored, [*places, *messages.own_names(home.db)])
    guessed = [
        Suggested({"location": name}, (message.message,))
        for message in asked
        for name in offered_names(message.text, [title, message.sender, *places])
    ]
    cites = tuple(message.message for message in asked)
    return Suggestion(
        [Suggested({"title": title} | start.values, cites + start.evidence) for start in starts],
        (marked or guessed)[:_MOST_OFFERS],
        reading=0,
        place=0 if marked else None,
    )


def _listed(home: Home, message: Cited, stored: StoredMessage) -> list[Suggested]:
    """A letter that lists dates has a plan on each line. Those that are still to come."""
    plans = []
    for line in _dated_lines(message.text):
        alone = replace(message, text=line)
        for start in _starts(home, [alone], [])[:1]:
            places = _places(alone)
            values = {"title": title_in(line, stored, places, is_listed=True)} | start.values
            values |= {"location": places[0]} if places else {}
            plans.append(Suggested(values, (message.message,)))
    return plans[:_MOST_LISTED]


def _dated_lines(text: str) -> list[str]:
    """The lines that each name a thing and then its date. None unless there are several."""
    lines = [
        line
        for line in text[:READ_CHARS].splitlines()
        if len(line) <= _LINE_CHARS and not line.partition(":")[0].isalpha()
        if any(p.day and p.day.day for p in read_statement(line, None).having(Role.PLAIN))
        if any(not run.after_time for run in phrases_in(line))
    ]
    is_wrapped = any(line.lstrip()[:1].islower() for line in lines)
    return lines if lines[1:] and not is_wrapped else []


def proposed_span(message: StoredMessage, zone: ZoneInfo) -> tuple[float, float] | None:
    """When a message that puts a plan forward would have it begin, and the last moment for that.

    It must give a date, or a day with an hour, and must not turn a time down or move one.
    """
    text = own_words(message.text)
    spans = (_span(line, message.sent_at, zone) for line in _dated_lines(text) or [text])
    return max(filter(None, spans), default=None)


def stands_alone(message: StoredMessage) -> bool:
    """Whether it asks, gives a date, or gives a day with its hour and speaks of no change."""
    text = own_words(message.text)
    statement = read_statement(text, None)
    is_dated = any(phrase.day and phrase.day.day for phrase in statement.having(*Role))
    is_whole = any(phrase.is_whole for phrase in statement.having(Role.PLAIN))
    return is_dated or "?" in text or (is_whole and not words_a_change(statement))


def departs_from(reply: StoredMessage, start: str, zone: ZoneInfo) -> bool:
    """Whether a reply to a plan gives another time, or turns one down."""
    text = own_words(reply.text)
    readings = read_starts([Said(text, reply.sent_at)], Held(start), zone)
    agrees = not readings or to_instant(start, zone) in (
        to_instant(r.moment, zone) for r in readings
    )
    return not agrees or bool(read_statement(text, None).having(Role.DENIED, Role.LEFT))


def _span(text: str, sent_at: float, zone: ZoneInfo) -> tuple[float, float] | None:
    statement = read_statement(text, None)
    phrases = statement.having(Role.TARGET, Role.PLAIN, Role.PERSONAL, Role.NAMING)
    days = [phrase.day for phrase in phrases if phrase.day]
    is_exact = any(day.day for day in days) or any(phrase.clock for phrase in phrases)
    is_named = any(day.is_dated for day in days) and names_occasion([text])
    if not (days and (is_exact or is_named or "?" in text)) or statement.having(
        Role.DENIED, Role.LEFT
    ):
        return None
    said = Said(text, sent_at)
    if starts := _timed_first(read_starts([said], None, zone)):
        begin = to_instant(starts[0].moment, zone)
        return begin, begin + DAY * is_all_day(starts[0].moment)
    for first, last in named_days(said, None, zone)[:1]:
        return to_instant(to_moment(first), zone), to_instant(to_moment(last), zone) + DAY
    return None


def _starts(home: Home, asked: list[Cited], cited: list[Cited]) -> list[Suggested]:
    clock, last = home.clock, asked[-1]
    readings = _timed_first(read_starts(as_said(asked), None, clock.zone))
    found = [Suggested(_times(reading), ()) for reading in readings]
    said = clock.local(last.said_at).date()
    for worded in offered_times(last.text, said, None, clock.zone, clock.today()):
        try:
            found.append(Suggested(read_when(worded, said, None, clock.zone), ()))
        except Refusal:
            continue
    if found and (timed := _with_hour(found[0].values["start"], last, clock)):
        found.insert(0, Suggested(timed, ()))
    # "Lunch on Friday?" may get its hour from a reply. It comes first only if it keeps the day.
    for reply in cited:
        if reply.order > last.order and found and len(words(reply.text)) <= _SHORT_REPLY_WORDS:
            for reading in read_starts(as_said([*asked, reply]), None, clock.zone)[:1]:
                first = found[0].values["start"]
                completes = is_all_day(first) and reading.moment.startswith(first)
                found.insert(
                    0 if completes else len(found), Suggested(_times(reading), (reply.message,))
                )
    coming: dict[str, Suggested] = {}
    for offer in found:
        if to_local(offer.values["start"], clock.zone).date() >= clock.today():
            coming.setdefault(offer.values["start"], offer)
    return list(coming.values())[:_MOST_OFFERS]


def _timed_first(readings: list[Reading]) -> list[Reading]:
    """A day with its own hour is the plan, and a day mentioned in passing is not."""
    return sorted(readings, key=lambda reading: is_all_day(reading.moment))


def _times(reading: Reading) -> Fields:
    return {"start": reading.moment} | ({"end": reading.end} if reading.end else {})


def _with_hour(start: str, message: Cited, clock: Clock) -> Fields | None:
    """A whole day, with the one hour that stands apart from it: "on the 28th? 1 o'clock"."""
    hours = [m for m in find_mentions(message.text) if isinstance(m.value, TimeOfDay)]
    if len(hours) != 1 or not is_all_day(start):
        return None
    hour = folded(message.text)[hours[0].begin : hours[0].end]
    try:
        return read_when(f"{start} {hour}", clock.today(), None, clock.zone)
    except Refusal:
        return None


def _places(message: Cited) -> list[str]:
    """Chat drops capitals, so plain words after the time count too: "7pm at bounce barn"."""
    if marked := offered_places(message.text, message.sender, None):
        return [place for place in marked if not names_occasion(place.split()[-1:])]
    return [
        venue_of(phrase.lead, phrase.words, message)
        for phrase in phrases_in(message.text)
        if phrase.after_time and " ".join(phrase.words) not in lexicon.entries("suggest.any_place")
        if phrase.lead in lexicon.entries("suggest.before_place")
        or is_venue(folded(phrase.words[-1]))
    ]
