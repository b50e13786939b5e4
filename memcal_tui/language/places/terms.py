"""Splits text into the terms that places are compared by: "Kantstr. 71" is kant, strasse, 71."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memcal_tui.language import lexicon
from memcal_tui.language.words import stem
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded

_TOKEN = fixed_pattern(r"\d+(?:[.:]\d+)+|[^\W_]+(?:(?<=[^\W\d])['’][^\W\d_]+)*")
_ELISION = fixed_pattern(r"[ldLD]['’](?=\w)")
_ORDINAL = fixed_pattern(r"(\d+)(?:st|nd|rd|th)")
_GERMAN_ENDING = fixed_pattern(r"(?<=[a-z]{4})e[nrms]?$")
_RUSSIAN_ENDING = fixed_pattern(r"(?<=[а-я]{3})(?:ого|ому|ами|[аеоыиуя][ийяюемх]|[аеиоуыьюя])$")


class Term(NamedTuple):
    word: str
    """Folded, in its usual spelling, without a possessive ending."""
    begin: int
    end: int
    """Both count in the folded text."""
    capital: bool
    possessive: bool


def split_terms(text: str) -> tuple[str, list[Term]]:
    """The folded text, and its terms."""
    pieces, terms, read, length = [], [], 0, 0
    for begin, end in _spans(text):
        gap, token = folded(text[read:begin]), folded(text[begin:end]).replace("’", "'")
        pieces += [gap, token]
        at, read = length + len(gap), end
        length = at + len(token)
        word = token.removesuffix("'s").replace("'", "")
        possessive = token.endswith("'s") or (
            word.endswith("s") and text.startswith(("'", "’"), end)
        )
        capital = text[begin].isupper()
        if compound := _street_compound().fullmatch(word):
            terms.append(Term(compound[1], at, at + len(compound[1]), capital, False))
            word, at = compound[2], at + len(compound[1])
        if word:
            terms.append(Term(_usual_spelling(word), at, length, capital, possessive))
    return "".join(pieces) + folded(text[read:]), terms


def street_words() -> frozenset[str]:
    """Every spelling of "street", "road" and the like, folded."""
    return frozenset(" ".join(lexicon.entries("place.streets")).split())


@lru_cache(maxsize=128)
def distinctive_terms(place: str) -> frozenset[str]:
    """What tells this place from others: not "the", "Street" or "room", unless that is all."""
    terms = frozenset(term.word for term in split_terms(place)[1])
    return terms - listed("articles", "joiners", "streets", "homes") - {"room", "floor"} or terms


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of these `[place]` lists, spelled as terms are."""
    entries = (entry for name in names for entry in lexicon.entries(f"place.{name}"))
    return frozenset(_usual_spelling(word) for entry in entries for word in entry.split())


def is_venue(word: str) -> bool:
    kinds = listed("homes", "rooms", "venues", "online")
    return word in kinds or word.removesuffix("s") in kinds


def is_label(word: str) -> bool:
    """A house number, or a room's number or letter."""
    return word[0].isdigit() or (len(word) == 1 and word.isascii())


def same_word(one: str, other: str) -> bool:
    """Allows for inflection: "courts", "im Kleinen Anker", "в Москве"."""
    if one == other or is_label(one) or is_label(other):
        return one == other
    if one[:3] != other[:3]:
        return False
    short, long = sorted((one, other), key=len)
    if long in (f"{short}s", f"{short}es", f"{short}ly"):
        return True
    if long.endswith("ies"):
        return stem(one) == stem(other)
    if one.isascii():
        bare = _GERMAN_ENDING.sub("", one)
        return bare not in (one, other) and bare == _GERMAN_ENDING.sub("", other)
    return _RUSSIAN_ENDING.sub("", one) == _RUSSIAN_ENDING.sub("", other)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for token in _TOKEN.finditer(text):
        if _ELISION.match(token[0]):
            yield token.start(), token.start() + 1
            yield token.start() + 2, token.end()
        else:
            yield token.span()


def _usual_spelling(word: str) -> str:
    ordinal = _ORDINAL.fullmatch(word)
    return ordinal[1] if ordinal else _spellings().get(word, word)


@cache
def _spellings() -> dict[str, str]:
    usual: dict[str, str] = {}
    for name in ("place.streets", "place.spellings"):
        for entry in sorted(lexicon.entries(name)):
            first, *others = entry.split()
            usual |= dict.fromkeys(others, usual.get(first, first))
    return usual


@cache
def _street_compound() -> re.Pattern[str]:
    endings = "|".join(sorted(lexicon.entries("place.street_endings")))
    return fixed_pattern(rf"([a-z]{{3,}}?)({endings})")
