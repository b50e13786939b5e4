"""Splits text into sentences and words, and words into stems."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import dropwhile

from memcal_tui.language import lexicon
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded

_WORD = fixed_pattern(r"[^\W_]+")
_POSSESSIVE = r"['’]s\b"
_CONTRACTION = r"(?<=\w)['’](?=(?:t|m|s|re|ll|ve|d|est|ai|eau|clock)\b)"
_SENTENCE_END = r"""(?<![.!?…])[.!?…]++["')\]*]*\s+|[。？！؟]+\s*|\n\s*\n"""


def words(text: str) -> list[str]:
    """Folded: lower case without accents."""
    return _WORD.findall(folded(text))


def plain_words(text: str) -> list[str]:
    """Without possessives: "Sam's" is "sam"."""
    return _WORD.findall(re.sub(_POSSESSIVE, "", folded(text)))


def joined_words(text: str) -> list[str]:
    """With each contraction as one word, as it is often typed: "can't" is "cant"."""
    plain = folded(text)
    return _WORD.findall(re.sub(_CONTRACTION, "", plain) if "'" in plain or "’" in plain else plain)


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Without a leading "Dr" or "Frau"."""
    every = tuple(joined_words(name[:100]))
    return tuple(dropwhile(lexicon.entries("people.titles").__contains__, every)) or every


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Of a folded word. A message names no language, so Latin script is read as English."""
    import Stemmer  # 3 ms, which a brief with no query does not need.

    language = "english"
    if "\u0400" <= word[-1:] <= "\u04ff":
        # Folding made "и" of "й", which the endings need.
        language, word = "russian", re.sub("(?<=[аеиоуыя])и$", "й", word)
    # A stemmer must not be shared between threads, and making one costs a microsecond.
    return str(Stemmer.Stemmer(language, 0).stemWord(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def is_plural_of(word: str, singular: str) -> bool:
    """Narrower than sharing a stem, which "lives" and "lived" also do."""
    return word in (f"{singular}s", f"{singular}es", f"{singular.removesuffix('y')}ies")


def letter_pairs(run: str) -> list[str]:
    """In a script without spaces, each pair of characters stands for a word."""
    return [run[at : at + 2] for at in range(len(run) - 1)]


def title_terms(title: str) -> set[str]:
    """The stems by which a turn can name a title.

    None is a stop word's, so looking a turn's stems up among them needs no word list.
    """
    return set(stems(title)) - _stop_stems()


@cache
def _stop_stems() -> frozenset[str]:
    return frozenset(map(stem, stop_words()))


def stop_words() -> frozenset[str]:
    """Articles, pronouns and the like, in every language. Folded, not stemmed."""
    return lexicon.entries("common.stop")


@cache
def common_words() -> frozenset[str]:
    """The stop words, and the everyday words that any message may hold."""
    return stop_words() | lexicon.entries("common.everyday")


def sentences(text: str) -> Iterator[str]:
    """As written, each with the space after it. A single line break ends none: mail is wrapped."""
    start = 0
    for end in _sentence_end().finditer(text):
        if not _is_abbreviation_stop(text, start, end):
            yield text[start : end.end()]
            start = end.end()
    if text[start:].strip():
        yield text[start:]


@cache
def _sentence_end() -> re.Pattern[str]:
    return fixed_pattern(_SENTENCE_END)


def _is_abbreviation_stop(text: str, start: int, stop: re.Match[str]) -> bool:
    if stop[0].rstrip() != ".":
        return False
    before = folded(text[max(start, stop.start() - 8) : stop.start()])
    if not _abbreviation().search(before):
        return False
    after = text[stop.end() : stop.end() + 20]
    opener = lexicon.pattern("common.sentence_openers")
    return not (after[:1].isupper() and opener.match(folded(after)))


@cache
def _abbreviation() -> re.Pattern[str]:
    return fixed_pattern(rf"(?:{lexicon.alternatives('common.abbreviations')}|(?<![\w'’])[a-z])\Z")
