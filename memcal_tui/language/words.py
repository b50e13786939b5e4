"""Splits text into sentences and words, and words into stems."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import Stemmer

from memcal_tui.language import lexicon
from memcal_tui.text import folded

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = r"""(?<![.!?…])[.!?…]++["')\]*]*\s+|[。？！؟]+\s*|\n\s*\n"""


def words(text: str) -> list[str]:
    """Folded: lower case without accents."""
    return _WORD.findall(folded(text))


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and making one costs a microsecond.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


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
    for end in re.finditer(_SENTENCE_END, text):
        if not _is_abbreviation_stop(text, start, end):
            yield text[start : end.end()]
            start = end.end()
    if text[start:].strip():
        yield text[start:]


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
    return re.compile(rf"(?:{lexicon.alternatives('common.abbreviations')}|(?<![\w'’])[a-z])\Z")
