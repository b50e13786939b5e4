"""How far a text's words are those of making plans, by the table in `word_weights.csv`.

The cue lists hold what is said outright. These weights catch the rest: "can't do", "the day
after", "half". `python -m benchmarks.fit_leads` fits them.
"""

import csv
from functools import cache
from itertools import pairwise, repeat
from pathlib import Path

import msgspec

FILE = Path(__file__).with_name("word_weights.csv")
Entry = str | tuple[str, ...]
"""A word, or two that follow each other."""
_MOST_WORDS, _USUAL_WORDS = 60, 12


class WordTable(msgspec.Struct):
    weights: dict[Entry, int]
    """Log-odds, in hundredths, so that a sum is the same in any order."""
    everyday: frozenset[str]
    """So common in chat that a title's having one says little: "night", "house"."""


@cache
def word_table() -> WordTable:
    with FILE.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.reader(lines))[1:]
    return WordTable(
        {tuple(text.split()) if " " in text else text: int(weight) for text, weight, _ in rows},
        frozenset(text for text, _, everyday in rows if everyday),
    )


def entries(words: list[str]) -> set[Entry]:
    words = words[:_MOST_WORDS]
    return {*words, *pairwise(words)}


def damping(words: list[str]) -> float:
    """A long text is no surer for having more words."""
    return 1 if len(words) <= _USUAL_WORDS else (_USUAL_WORDS / min(len(words), _MOST_WORDS)) ** 0.5


def plan_words(words: list[str]) -> float:
    """Log-odds: above 0 for the words of plans, below for those of chatter."""
    return sum(map(word_table().weights.get, entries(words), repeat(0))) * damping(words) / 100
