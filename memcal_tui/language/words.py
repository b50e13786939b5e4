"""Splits text into words, and words into stems."""

import re
from functools import lru_cache

import Stemmer

from memcal_tui.text import folded

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Folded: lower case without accents."""
    return _WORD.findall(folded(text))


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and making one costs a microsecond.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]
