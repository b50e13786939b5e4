"""Puts other people's text into the brief so that it cannot pass for the brief's own words."""

import unicodedata
from functools import lru_cache
from itertools import pairwise

from memcal_tui.text import inert

_KEY_PHRASES = (
    "memcal rendered",
    "sources checked through",
    "replaces earlier briefs",
    "freshness unavailable",
    "last confirmed",
    "not confirmed",
    "not yet confirmed",
    "new activity",
    "no lead",
    "clashes with",
    "may have changed",
    "possibly related",
    "checked by the assistant",
    "not watched",
    "not covered",
    "not shown",
    "un reviewed",
    "files last written",
    "standing warning",
)
"""A space marks where a copy of the phrase is broken by an underscore."""
_ALIKE = str.maketrans("i10", "llo")
_UNKNOWN = "?"
_SKELETONS = {
    phrase.replace(" ", "").translate(_ALIKE): phrase.replace(" ", "_") for phrase in _KEY_PHRASES
}
_DOUBLE_QUOTES = dict.fromkeys(map(ord, "“”„‟″‶＂〝〞〟˝ʺ״❝❞"), "'")
_MAY_OCCUR_BY_CHANCE = 11
"""A phrase of up to so many letters counts only at a word's start: not in "renew activity"."""
_ID_LETTERS = "ELTNCM"


def in_quotes(text: str, limit: int = 80) -> str:
    """For text that the caller puts between double quotes."""
    return _defused(text, limit)[0]


def bare(text: str, limit: int = 80) -> str:
    """For text that stands in a line as it is. It is quoted if it imitates the brief."""
    line, imitates = _defused(text, limit)
    return f'"{line}"' if imitates else line


@lru_cache(maxsize=2048)
def _defused(text: str, limit: int) -> tuple[str, bool]:
    """The line with each key phrase broken up, and whether it had one or an item's line."""
    line = inert(text, limit).translate(_DOUBLE_QUOTES)
    skeleton, places = _skeleton(line)
    pieces: list[str] = []
    done = 0
    for begin, end, broken in _phrases_in(skeleton):
        starts_word = not begin or places[begin] - places[begin - 1] > 1
        if places[begin] >= done and (starts_word or end - begin > _MAY_OCCUR_BY_CHANCE):
            pieces += line[done : places[begin]], broken
            done = places[end - 1] + 1
    return "".join([*pieces, line[done:]]), bool(pieces) or _opens_an_item(line)


def _skeleton(line: str) -> tuple[str, list[int]]:
    """Its letters and digits in plain lower case, and the place of each in the line.

    Any other script's letter may be a look-alike, so it becomes a wildcard.
    """
    letters, places = [], []
    for place, char in enumerate(line):
        for part in char if char.isascii() else unicodedata.normalize("NFKD", char):
            if part.isalnum():
                letters.append(part.lower() if part.isascii() else _UNKNOWN)
                places.append(place)
    return "".join(letters).translate(_ALIKE), places


def _phrases_in(skeleton: str) -> list[tuple[int, int, str]]:
    wild = _UNKNOWN in skeleton
    return sorted(
        (begin, begin + len(phrase), broken)
        for phrase, broken in _SKELETONS.items()
        if wild or phrase in skeleton
        for begin in range(len(skeleton) - len(phrase) + 1)
        if skeleton[begin] in (phrase[0], _UNKNOWN)
        and _resembles(skeleton[begin : begin + len(phrase)], phrase)
    )


def _resembles(letters: str, phrase: str) -> bool:
    """A quarter must be plain letters, or any Russian or Greek words would match."""
    return letters.count(_UNKNOWN) * 4 <= len(phrase) * 3 and all(
        letter in (wanted, _UNKNOWN) for letter, wanted in zip(letters, phrase, strict=True)
    )


def _opens_an_item(line: str) -> bool:
    """An id after the end of a sentence. "Gate E9" and "London, E9 6RG" are only places."""
    parts = unicodedata.normalize("NFKC", line).split()
    return any(
        before[-1] in ".!?)。" and word[0] in _ID_LETTERS and word[1:2].isdigit()
        for before, word in pairwise(parts)
    )
