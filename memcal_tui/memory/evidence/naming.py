"""Tells whether a text names an item, and cuts out what it says of other items."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from memcal_tui.language import lexicon, places
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.times.reading import Said, named_days
from memcal_tui.language.words import common_words, sentences, stem, stop_words, words
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.text import folded, is_unspaced

_CLAUSE_START = re.compile(r"(?<=[,;\n])|(?= (?:and|but|und|aber|et|mais|pero) )")


class Described(msgspec.Struct, frozen=True):
    """An item of any kind, as people would speak of it."""

    id: int
    public_id: str
    title: str
    zone: ZoneInfo
    day_at: Callable[[float], date | None]
    """The day that it falls on, for someone who speaks at that instant."""
    place: str = ""
    people: Sequence[str] = ()


def title_terms(title: str) -> set[str]:
    """The stems that tell this title from "the appointment"."""
    return {stem(word) for word in words(title) if word not in stop_words()} - any_plan_stems()


@cache
def any_plan_stems() -> frozenset[str]:
    return frozenset(map(stem, lexicon.entries("status.any_plan")))


@cache
def occasion_stems() -> frozenset[str]:
    return frozenset(map(stem, lexicon.entries("status.occasions")))


def names_item(text: str, item: Described) -> bool:
    """By its id, its place, most of its title, or one word of the title that is not everyday."""
    spoken = words(text)
    terms = title_terms(item.title) or set(map(stem, words(item.title)))
    found = present(terms, text)
    everyday = occasion_stems().union(stem(word) for word in spoken if word in common_words())
    place = places.distinctive_terms(item.place) - common_words()
    return (
        item.public_id.lower() in spoken
        or bool(found and (2 * len(found) > len(terms) or found - everyday))
        or bool(place and place <= set(spoken))
    )


def present(terms: set[str], text: str) -> set[str]:
    """Those of the stems that occur, also inside a compound or a script without spaces."""
    plain, spoken = _plain_and_stems(text)
    inside = {term for term in terms if (len(term) > 6 or is_unspaced(term)) and term in plain}
    return inside | (terms & spoken)


@lru_cache(maxsize=64)
def _plain_and_stems(text: str) -> tuple[str, frozenset[str]]:
    """One text is compared with many items."""
    return folded(text), frozenset(map(stem, words(text)))


def without_other_items(message: Cited, item: Described, others: Iterable[Described]) -> Cited:
    """In "dentist is at 3 and poker at 8", the 3 is no news of poker."""
    own_terms = title_terms(item.title)
    rivals = [
        (rival.public_id, terms)
        for rival in others
        if not (terms := title_terms(rival.title)) <= own_terms
        and terms <= present(terms, message.text)
    ]
    if not rivals:
        return message
    kept, other = [], None
    for sentence in sentences(message.text):
        for clause in _CLAUSE_START.split(sentence):
            spoken = not_in_passing(clause)
            named = [rival for rival, terms in rivals if terms <= present(terms, spoken)]
            if present(own_terms, spoken) - {term for _, terms in rivals for term in terms}:
                other = None
            elif named:
                other = None if own_terms and own_terms <= present(own_terms, spoken) else named[0]
            if other is None:
                kept.append(clause)
            else:
                message = replace(message, other_item=other)
    return replace(message, text="".join(kept))


def without_times(text: str) -> str:
    """With each mention of time as a word that carries nothing."""
    text = folded(text)
    for mention in reversed(find_mentions(text)):
        text = f"{text[: mention.begin]} now {text[mention.end :]}"
    return text


def speaks_of(said: Said, item: Described) -> bool:
    """By its name, or by its day."""
    if names_item(said.text, item):
        return True
    day = item.day_at(said.at)
    return day is not None and (day, day) in named_days(said, day, item.zone)


def is_kind_of(title: str, noun: str) -> bool:
    """As "the game" is of poker. The noun is a stem."""
    return any(
        stem(kind) == noun and not lexicon.entries(f"kinds.{kind}").isdisjoint(words(title))
        for kind in lexicon.names("kinds", "en")
    )


def not_in_passing(clause: str) -> str:
    """Without "after the dentist" and "I have poker", which only give a reason."""
    return _passing_mention().sub(" ", folded(clause))


@cache
def _passing_mention() -> re.Pattern[str]:
    return re.compile(rf"{lexicon.alternatives('people.in_passing')}(?: [\w'’]+){{1,2}}")
