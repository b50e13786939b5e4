"""Cuts a place's name into the parts that a message may give separately."""

import re
from typing import NamedTuple

from memcal_tui.language.places.terms import Term, is_label, is_venue, listed, split_terms

_BREAK = re.compile(r"[,;()@/\n–—·]| - ")
_WITHIN_A_PART = ("and", "of", "no", "number", "nr")


class PlacePart(NamedTuple):
    words: tuple[str, ...]
    """Without articles and joining words."""
    owners: tuple[str, ...] = ()
    """Whose it is, in "Kasia's house" or "chez Inès"."""
    has_name: bool = False
    """It holds a proper name, as "St Mark Hall" does and "main hall" does not."""
    gloss: str = ""
    """A word in lower case that only says what kind of place a name is: "Little Rogue cafe"."""

    @property
    def kind(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if word not in self.owners)

    @property
    def is_home(self) -> bool:
        return set(self.kind) <= listed("homes")


def words_of(text: str) -> list[str]:
    return [term.word for term in split_terms(text)[1]]


def split_parts(place: str) -> list[PlacePart]:
    plain, terms = split_terms(place)
    groups: list[list[Term]] = [[]]
    for index, term in enumerate(terms):
        gap = plain[terms[index - 1].end if index else 0 : term.begin]
        joins = term.word in listed("joiners") and term.word not in _WITHIN_A_PART
        owned = term.word in listed("owned_by") and len(groups[-1]) == 1
        owned = owned and is_venue(groups[-1][0].word)
        after_address = len(groups[-1]) > 2 and groups[-1][-1].word in listed("streets")
        if (
            _BREAK.search(gap)
            or (joins and not owned)
            or (after_address and groups[-1][0].word.isdigit())
        ):
            groups.append([])
        groups[-1].append(term)
    parts = [part for group in groups if (part := _part(group)).words]
    return parts or ([PlacePart(tuple(term.word for term in terms))] if terms else [])


def _part(group: list[Term]) -> PlacePart:
    kept = [term for index, term in enumerate(group) if not _is_filler(group, index)]
    words = tuple(term.word for term in kept)
    owners: tuple[str, ...] = ()
    if possessive := [index for index, term in enumerate(kept) if term.possessive]:
        if all(map(is_venue, words[possessive[-1] + 1 :][-1:])):
            owners = words[: possessive[-1] + 1]
    elif group and group[0].word in listed("home_of"):
        owners = words
    elif len(group) > 2 and is_venue(group[0].word) and group[1].word in listed("owned_by"):
        owners = words[1:] if group[2].capital else ()
    named = any(t.capital and not is_venue(t.word) and not is_label(t.word) for t in kept)
    glossed = named or not listed("online").isdisjoint(words)
    glosses = (t.word for t in kept if glossed and not t.capital and t.word in listed("glosses"))
    return PlacePart(words, owners, named and not any(map(is_label, words)), next(glosses, ""))


def _is_filler(group: list[Term], index: int) -> bool:
    """The A of "Room A" and the D of "Building D" are no articles. Nor is the Des of "Des's"."""
    word = group[index].word
    if group[index].possessive or (is_label(word) and index == len(group) - 1):
        return False
    return word in listed("articles", "joiners")
