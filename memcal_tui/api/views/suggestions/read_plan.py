"""Reads a new plan's title, time and place in the message that put it on notice."""

import re
from collections.abc import Collection
from zoneinfo import ZoneInfo

from memcal_tui.api.views.suggestions import talk
from memcal_tui.api.views.suggestions.suggestion import Suggested, Suggestion
from memcal_tui.api.views.suggestions.word_runs import names_occasion, phrases_in
from memcal_tui.archive import messages
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.clock import DAY, Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.language import lexicon
from memcal_tui.language.places import offered_names, offered_places
from memcal_tui.language.times.mentions import TimeOfDay, find_mentions
from memcal_tui.language.times.reading import Reading, Said, named_days, read_starts
from memcal_tui.language.times.roles import Role
from memcal_tui.language.times.statement import read_statement
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.words import words
from memcal_tui.memory.events.support.event_case import as_said
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.plans.model import Fields, is_all_day, to_instant, to_local, to_moment
from memcal_tui.text import folded, one_line, own_words

_MOST_OFFERS = 4
_TITLE_CHARS = 60
_TITLE_WORDS = 4
_REPLY_MARKS = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|tr)\s*:\s*)+")


def suggested_plan(
    home: Home, message_ids: Collection[int], near_ids: Collection[int] = ()
) -> Suggestion | None:
    """None if no day to come can be read."""
    cited = talk.citable(home.db, {*message_ids, *near_ids})
    asked = [message for message in cited if message.message in message_ids]
    stored = messages.get(home.db, asked[0].message, to_owner=True, chars=0) if asked else None
    if stored is None or not (starts := _starts(home, asked, cited)):
        return None
    marked = [
        Suggested({"location": place}, (message.message,))
        for message in asked
        for place in _places(message)
    ]
    places = [offer.values["location"] for offer in marked]
    title = _title(asked[0].text, stored, places)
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


def proposed_span(message: StoredMessage, zone: ZoneInfo) -> tuple[float, float] | None:
    """When a message that puts a plan forward would have it begin, and the last moment for that.

    It must give a date, or a day with an hour, and must not turn a time down or move one.
    """
    text = own_words(message.text)
    statement = read_statement(text, None)
    phrases = statement.having(Role.TARGET, Role.PLAIN, Role.PERSONAL, Role.NAMING)
    days = [phrase.day for phrase in phrases if phrase.day]
    is_exact = any(day.is_dated for day in days) or any(phrase.clock for phrase in phrases)
    if not (days and (is_exact or "?" in text)) or statement.having(Role.DENIED, Role.LEFT):
        return None
    said = Said(text, message.sent_at)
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
        if reply.order > last.order and found and len(words(reply.text)) <= 2 * _TITLE_WORDS:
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
        return marked
    return [
        " ".join(phrase.words)
        for phrase in phrases_in(message.text)
        if phrase.after_time and phrase.lead in lexicon.entries("suggest.before_place")
    ]


def _title(text: str, message: StoredMessage, places: list[str]) -> str:
    """The phrase that names an occasion; a mail's subject, or the phrase beside the time."""
    elsewhere = {word for place in (*places, message.sender) for word in words(place)}
    phrases = [p for p in phrases_in(text) if not elsewhere.issuperset(words(" ".join(p.words)))]
    is_mail = "@" in message.sender + message.address
    subject = _REPLY_MARKS.sub("", message.subject or is_mail * message.thread_name)
    # After "to", one word alone is a verb: "to show you".
    named = [
        p.words for p in phrases if names_occasion(p.words) and (p.lead != "to" or p.words[1:])
    ]
    # "Enjoy the show" names less than the subject does.
    is_named = any(phrase[1:] for phrase in named) or (named and not subject.split()[2:])
    if subject and (not is_named or names_occasion(subject.split())):
        return one_line(subject, _TITLE_CHARS)
    before = [phrase.words for phrase in phrases if not phrase.after_time]
    beside = before[-1:] or [phrase.words for phrase in phrases[:1]]
    best = max(named or beside, key=lambda phrase: min(len(phrase), 2), default=[])
    title = " ".join(best[-_TITLE_WORDS:]) or "Plan"
    name = "" if message.from_me else (message.contact_name or message.sender).partition(" ")[0]
    if len(best) < 2 and name.isalpha():
        title += f" with {name}"
    return one_line(title[0].upper() + title[1:], _TITLE_CHARS)
