"""Splits a message into runs of telling words, which may be a title or a place."""

import re
from functools import cache
from typing import NamedTuple

from memcal_tui.language import lexicon
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.words import stem, stop_words, words
from memcal_tui.text import folded

READ_CHARS = 2000
_TOKEN = re.compile(r"\w[\w'’&-]*|[^\w\s]|\n")
_TIME = "\N{WATCH}"
"""Stands for a mention of time."""


class WordRun(NamedTuple):
    """An unbroken run of telling words."""

    lead: str
    """The word before it, articles aside."""
    words: list[str]
    after_time: bool


def phrases_in(text: str) -> list[WordRun]:
    text = text[:READ_CHARS]
    plain = folded(text)
    # Offsets are in the folded text, whose length can differ.
    text = text if len(plain) == len(text) else plain
    for mention in reversed(find_mentions(text)):
        if not names_occasion([text[mention.begin : mention.end]]):
            text = f"{text[: mention.begin]}{_TIME}{text[mention.end :]}"
    phrases = [WordRun("", [], after_time=False)]
    for token in _TOKEN.findall(text):
        word, last = folded(token).replace("’", "'"), phrases[-1]
        is_telling = token[0].isalnum() and not (word in _plain_words() or word.isdigit())
        is_number = (
            bool(last.words)
            and word.isdigit()
            and last.lead in lexicon.entries("suggest.before_place")
        )
        if is_telling or is_number or names_occasion([word]):
            last.words.append(token)
        elif last.words or word not in lexicon.entries("status.articles"):
            phrases.append(WordRun(word, [], last.after_time or token == _TIME))
    return [phrase for phrase in phrases if phrase.words]


def names_occasion(phrase: list[str]) -> bool:
    return not _occasions().isdisjoint(stem(word) for word in words(" ".join(phrase)))


@cache
def _plain_words() -> frozenset[str]:
    lists = "status.filler", "status.first_person", "status.other_person", "suggest.not_titles"
    return stop_words().union(*map(lexicon.entries, lists))


@cache
def _occasions() -> frozenset[str]:
    return frozenset(
        map(stem, lexicon.entries("status.occasions") | lexicon.entries("suggest.occasions"))
    )
