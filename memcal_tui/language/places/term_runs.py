"""Finds runs of terms in a message: those of a given phrase, and those that name any place."""

from collections.abc import Iterator, Sequence
from itertools import product

from memcal_tui.language.places.passage import Passage
from memcal_tui.language.places.terms import is_label, is_venue, listed, same_word
from memcal_tui.language.words import common_words, stop_words

SPARE_TERMS = 2
"""How many other terms may stand inside a phrase."""
_MOST_RUNS = 50


def find_phrase(words: Sequence[str], passage: Passage) -> Iterator[tuple[int, int]]:
    """Where the words stand together. A number or street type must be beside its own name."""
    spots = [_spots(word, passage) for word in words]
    if not all(spots):
        return
    reach = len(words) + SPARE_TERMS
    for origin in min(spots, key=len)[:_MOST_RUNS]:
        nearby = [[at for at in options if abs(at - origin) < reach] for options in spots]
        choices = product(*(sorted(n, key=lambda at: abs(at - origin))[:2] for n in nearby))
        for _, chosen in zip(range(_MOST_RUNS), choices, strict=False):
            if _is_one_phrase(words, chosen, passage):
                yield min(chosen), max(chosen)
                break


def _spots(word: str, passage: Passage) -> list[int]:
    """ "Field House" stands for "Fieldhouse" too, and "P.F." for "PF"."""
    terms = passage.terms
    return [
        at
        for at, term in enumerate(terms)
        if same_word(word, term.word + "s" * (term.possessive and word.endswith("s")))
        or same_word(word, term.word)
        or (
            at and (len(word) > 5 or len(term.word) == 1) and word == terms[at - 1].word + term.word
        )
    ]


def _is_one_phrase(words: Sequence[str], spots: Sequence[int], passage: Passage) -> bool:
    first, last = min(spots), max(spots)
    if len(set(spots)) < len(spots) or passage.sentence_of(first) != passage.sentence_of(last):
        return False
    between = [passage.terms[at].word for at in range(first, last) if at not in spots]
    spare = [word for word in between if word not in listed("articles", "joiners")]
    if len(spare) > 1 or any(is_venue(w) or w in stop_words() or is_label(w) for w in spare):
        return False
    if "and" in between and len(words) == 2 and is_venue(words[-1]):
        return False
    for index, word in enumerate(words):
        if len(words) == 1 or not (is_label(word) or (index and word in listed("streets"))):
            continue
        neighbours = [*spots[max(index - 1, 0) : index], *spots[index + 1 : index + 2]]
        if not any(_are_adjacent(spots[index], other, passage) for other in neighbours):
            return False
    if len(words) == 1 and is_label(words[0]):
        return not passage.in_time(first) or (passage.follows("before", first) and "." in words[0])
    return not passage.is_time(first, last)


def _are_adjacent(one: int, other: int, passage: Passage) -> bool:
    low, high = sorted((one, other))
    between = [term.word for term in passage.terms[low + 1 : high]]
    if passage.terms[low].word[0].isdigit() and passage.opens_clause(high):
        return passage.in_address(low)
    return between in ([], ["no"], ["number"], ["nr"])


def stands_free(passage: Passage, first: int, last: int) -> bool:
    """No other name or street type is joined to it, as "Road" is in "9 Birch Road"."""

    def joins(at: int) -> bool:
        term = passage.terms[at]
        named = passage.is_name(at) or term.possessive or term.word in listed("streets")
        return (named or passage.in_address(at)) and not passage.in_time(at)

    before = not passage.opens_clause(first) and joins(first - 1)
    return not before and (passage.opens_clause(last + 1) or not joins(last + 1))


def named_places(passage: Passage) -> Iterator[tuple[int, int]]:
    """The runs that are clearly places: addresses, "at Cafe Lune", "room 4"."""
    terms, index = passage.terms, 0

    def belongs(at: int) -> bool:
        term = terms[at]
        if passage.in_address(at) or is_venue(term.word):
            return True
        if at and terms[at - 1].word in listed("rooms") and is_label(term.word):
            return True
        named = term.capital or term.possessive
        plain = term.word in stop_words() or term.word in listed("not_names")
        return named and not plain and not passage.in_time(at)

    while index < len(terms):
        last = index
        if belongs(index):
            while not passage.opens_clause(last + 1) and belongs(last + 1):
                last += 1
            marked = passage.in_address(last) or passage.is_led_to(index)
            chosen = passage.precedes("after", last) and passage.sentence_has("changing", last)
            named = last > index or terms[index].capital or terms[index].possessive
            named = named or passage.sentence_has("changing", index)
            if (marked or chosen) and named and not passage.is_person(index, last):
                yield index, last
        elif passage.precedes("changing", index) and passage.precedes("after", index):
            word = terms[index].word
            if not (passage.in_time(index) or is_label(word) or word in common_words()):
                yield index, index
        index = last + 1
