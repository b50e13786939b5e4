"""Tells whether a text names an event, and cuts out what it says of other events."""

import re
from functools import cache
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.clock import DAY
from memcal_tui.language import lexicon, places
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.words import common_words, sentences, stem, stop_words, words
from memcal_tui.memory import events
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.support.event_case import EventCase
from memcal_tui.memory.evidence.citations import Cited
from memcal_tui.plans.model import to_local
from memcal_tui.plans.recurrence import nearest
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import folded, is_unspaced, own_words

_CLAUSE_START = re.compile(r"(?<=[,;\n])|(?= (?:and|but|und|aber|et|mais|pero) )")
_MOST_RIVALS = 200
_PLANS_A_THREAD = 12
_TALK_MESSAGES = 8
_TALK_CHARS = 600


def title_terms(title: str) -> set[str]:
    """The stems that tell this title from "the appointment"."""
    return {stem(word) for word in words(title) if word not in stop_words()} - any_plan_stems()


@cache
def any_plan_stems() -> frozenset[str]:
    return frozenset(map(stem, lexicon.entries("status.any_plan")))


@cache
def occasion_stems() -> frozenset[str]:
    return frozenset(map(stem, lexicon.entries("status.occasions")))


def names_event(text: str, event: Event) -> bool:
    """By its id, its place, most of its title, or one word of the title that is not everyday."""
    spoken = words(text)
    terms = title_terms(event.plan.title) or set(map(stem, words(event.plan.title)))
    found = present(terms, text)
    everyday = occasion_stems().union(stem(word) for word in spoken if word in common_words())
    place = places.distinctive_terms(event.plan.location or "") - common_words()
    return (
        f"e{event.id}" in spoken
        or bool(found and (2 * len(found) > len(terms) or found - everyday))
        or bool(place and place <= set(spoken))
    )


def present(terms: set[str], text: str) -> set[str]:
    """Those of the stems that occur, also inside a compound or a script without spaces."""
    plain = folded(text)
    inside = {term for term in terms if (len(term) > 6 or is_unspaced(term)) and term in plain}
    return inside | terms.intersection(map(stem, words(plain)))


def without_other_events(db: Database, now: float, event: Event, message: Cited) -> Cited:
    """In "dentist is at 3 and poker at 8", the 3 is no news of poker."""
    rivals = _rivals(db, now, event, message)
    if not rivals:
        return message
    own_terms = title_terms(event.plan.title)
    kept, other = [], None
    for sentence in sentences(message.text):
        for clause in _CLAUSE_START.split(sentence):
            spoken = _not_in_passing(clause)
            named = [rival for rival, terms in rivals if terms <= present(terms, spoken)]
            if present(own_terms, spoken) - {term for _, terms in rivals for term in terms}:
                other = None
            elif named:
                other = None if own_terms and own_terms <= present(own_terms, spoken) else named[0]
            if other is None:
                kept.append(clause)
            else:
                message = replace(message, other_event=other)
    return replace(message, text="".join(kept))


def without_times(text: str) -> str:
    """With each mention of time as a word that carries nothing."""
    text = folded(text)
    for mention in reversed(find_mentions(text)):
        text = f"{text[: mention.begin]} now {text[mention.end :]}"
    return text


def speaks_of(said: Said, event: Event, zone: ZoneInfo) -> bool:
    """By its name, or by the day of its next occurrence."""
    day = to_local(nearest(event.plan, said.at, zone).start, zone).date()
    return names_event(said.text, event) or (day, day) in named_days(said, day, zone)


def last_spoken_of(case: EventCase, event: Event, message: Cited) -> int | None:
    """Another plan of the thread, if the messages just before speak of that one and not this."""
    linked = "id IN (SELECT item_id FROM links WHERE thread_id = ?) AND id != ? AND lapses_at >= ?"
    parameters = [message.thread, event.id, message.said_at]
    others = events.select(case.db, f"{linked} LIMIT {_PLANS_A_THREAD}", parameters)
    if not others:
        return None
    rows = case.db.rows(
        f"""SELECT substr(text, 1, {_TALK_CHARS}), sent_at FROM messages WHERE thread_id = ?1
        AND sent_at BETWEEN ?2 - {DAY} AND ?2 AND id < ?3 AND NOT hidden
        ORDER BY sent_at DESC, id DESC LIMIT {_TALK_MESSAGES}""",
        [message.thread, message.said_at, message.message],
    )
    talk = [Said(own_words(text), at) for text, at in rows]
    if any(speaks_of(said, event, case.zone) for said in talk):
        return None
    spoken = (other.id for said in talk for other in others if speaks_of(said, other, case.zone))
    return next(spoken, None)


def _rivals(db: Database, now: float, event: Event, message: Cited) -> list[tuple[int, set[str]]]:
    """The other events that the message names in full, and that its writer would speak of."""
    spoken = {word for word in words(message.text) if word not in stop_words()}
    shares_thread = "EXISTS (SELECT 1 FROM links WHERE thread_id = ? AND item_id = items.id)"
    candidates = events.select(
        db,
        f"""id IN (SELECT item_id FROM {json_list()} spoken CROSS JOIN title_words t
            ON t.word = spoken.value AND t.lapses_at >= ?) AND id != ? AND (? OR {shares_thread})
        LIMIT {_MOST_RIVALS}""",
        [
            to_json(sorted(set(map(stem, spoken)) - any_plan_stems())),
            now,
            event.id,
            message.is_turn,
            message.thread,
        ],
    )
    own_terms = title_terms(event.plan.title)
    named = ((rival.id, title_terms(rival.plan.title)) for rival in candidates)
    return [
        (rival, terms)
        for rival, terms in named
        if terms and not terms <= own_terms and terms <= present(terms, message.text)
    ]


def _not_in_passing(clause: str) -> str:
    """Without "after the dentist" and "I have poker", which only give a reason."""
    return _passing_mention().sub(" ", folded(clause))


@cache
def _passing_mention() -> re.Pattern[str]:
    return re.compile(rf"{lexicon.alternatives('people.in_passing')}(?: [\w'’]+){{1,2}}")
