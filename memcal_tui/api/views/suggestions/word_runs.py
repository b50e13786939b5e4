"""Splits a message into runs of telling words, which may be a title or a place."""

import re
from functools import cache
from typing import NamedTuple

from memcal_tui.language import lexicon
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.words import stop_words, words
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.text import folded

READ_CHARS = 2000
_TOKEN = re.compile(r"\w[\w'’&-]*|[^\w\s]|\n")
TIME_MARK = "\N{WATCH}"
"""Stands for a mention of time."""


class WordRun(NamedTuple):
    """An unbroken run of telling words."""

    lead: str
    """The word before it, articles aside."""
    words: list[str]
    after_time: bool


def times_marked(text: str) -> str:
    text = text[:READ_CHARS]
    plain = folded(text)
    # Offsets are in the folded text, whose length can differ.
    text = text if len(plain) == len(text) else plain
    for mention in reversed(find_mentions(text)):
        if not names_occasion([text[mention.begin : mention.end]]):
            text = f"{text[: mention.begin]}{TIME_MARK}{text[mention.end :]}"
    return text


def phrases_in(text: str) -> list[WordRun]:
    phrases = [WordRun("", [], after_time=False)]
    for token in _TOKEN.findall(times_marked(text)):
        word, last = folded(token).replace("’", "'"), phrases[-1]
        is_telling = token[0].isalnum() and not (word in _plain_words() or word.isdigit())
        is_number = (
            bool(last.words)
            and word.isdigit()
            and last.lead in lexicon.entries("suggest.before_place")
        )
        if is_telling or is_number or names_occasion([word]):
            last.words.append(token)
        elif last.words or word not in _articles():
            phrases.append(WordRun(word, [], last.after_time or token == TIME_MARK))
    return [phrase for phrase in phrases if phrase.words]


def called(sender: str) -> str:
    """The first name, or a title with the name after it: "Mrs Patel"."""
    parts = sender.split()
    is_titled = bool(parts) and folded(parts[0]).rstrip(".") in lexicon.entries("people.titles")
    return " ".join(parts[: 1 + is_titled])


def venue_of(lead: str, place: list[str], said: Cited) -> str:
    """ "My garage" is its writer's."""
    is_own = lead in lexicon.entries("place.speakers") and not said.from_owner and said.sender
    return " ".join([f"{called(said.sender)}'s", *place] if is_own else place)


def names_occasion(phrase: list[str]) -> bool:
    # Not by stem: "presents" is no presentation, nor "Wed" a wedding.
    said = words(" ".join(phrase))
    return not _occasions().isdisjoint([*said, *(word.removesuffix("s") for word in said)])


@cache
def _articles() -> frozenset[str]:
    return lexicon.entries("status.articles") - lexicon.entries("place.speakers")


@cache
def _plain_words() -> frozenset[str]:
    lists = "status.filler", "status.first_person", "status.other_person", "suggest.not_titles"
    return stop_words().union(*map(lexicon.entries, lists))


@cache
def _occasions() -> frozenset[str]:
    return lexicon.entries("status.occasions") | lexicon.entries("suggest.occasions")
