"""What the gate takes from a text: its distinctive terms, its cues and its times."""

from collections.abc import Collection, Iterator
from functools import lru_cache

import msgspec

from memcal_tui.gate.cues import Cue, cue_table
from memcal_tui.gate.named_times import NO_TIMES, Times, times_in
from memcal_tui.gate.word_weights import plan_words
from memcal_tui.language import lexicon
from memcal_tui.language.addresses import find_addresses
from memcal_tui.language.times.vocabulary import ENGLISH, vocabulary
from memcal_tui.language.words import (
    common_words,
    joined_words,
    letter_pairs,
    name_words,
    sentences,
    stem,
)
from memcal_tui.limits import SCORED_CHARS
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import is_unspaced, own_words

_QUOTE_CHARS = 500
_STEM_CHARS = 7
_ADDRESSES = fixed_pattern(r"https?://\S+|www\.\S+|(?<!\S)[^\s@]+@\S+")
_GREETING = fixed_pattern(r"\A[^\n\d]{1,40}[,:!]\n\s*\n")
_FOREIGN_ENDING = fixed_pattern(r"(?<=\w{4})(?:en|[aeiouy])$")
_DAY_TAGS = frozenset(("weekday", "weekdays", "weekday_short", "ahead"))
_NAME_TAGS = _DAY_TAGS | {"month", "month_short"}
_NAMES_DAY, _HAS_DIGIT = 1 << 28, 1 << 29
"""Kept beside a word's cues. A text with neither is spared the readers of times and addresses."""
_CHANGE, _CONTRAST = Cue.CHANGE.value, Cue.CONTRAST.value
_MARKS = _NAMES_DAY | _HAS_DIGIT
_SAYS_HOW = ~(_MARKS | Cue.OUTING.value)
_SCRIPTS = fixed_pattern(r"[a-z0-9]+|[\u3040-\u309f]+|[\u30a0-\u30ff]+|[^a-z0-9\u3040-\u30ff]+")
_HIRAGANA = fixed_pattern(r"[\u3040-\u309f]")
_CODE = fixed_pattern(r"(?=.*\d)(?=.*[a-z])(?!\d+[a-z]{1,4}\d{0,2}$)[a-z\d]{5,12}|\d{6,12}")


class TextFeatures(msgspec.Struct, frozen=True, gc=False):
    text: str
    terms: dict[str, str]
    """Each stem, to the word in which it came."""
    cues: int
    words: int
    asks: bool
    plan_words: float
    times: Times = NO_TIMES
    has_number: bool = False
    has_address: bool = False
    gives_details: bool = False
    """A day, a time or an address."""


@lru_cache(maxsize=2048)
def read(text: str) -> TextFeatures:
    """The result is shared: do not change it."""
    terms, found, every = _scan(text)
    length = len(every)
    if not text.isascii() and is_unspaced(text):
        length = max(length, len(text) // 3)
    plain = length, "?" in text, plan_words(every)
    if not found & _MARKS:
        return TextFeatures(text, terms, found, *plain)
    times, has_number = times_in(text, every), bool(found & _HAS_DIGIT)
    has_address = has_number and bool(find_addresses(text))
    if times.names_a_day and not lexicon.entries("gate.now").isdisjoint(every):
        found |= _CONTRAST
    details = has_address or times.names_a_day or bool(times.clocks)
    return TextFeatures(
        text, terms, found & ~_MARKS, *plain, times, has_number, has_address, details
    )


def beside_change(features: TextFeatures) -> Collection[str]:
    """The terms that share a sentence with a word of change."""
    if not features.cues & _CHANGE:
        return ()
    parts = list(sentences(features.text))
    if len(parts) < 2:
        return features.terms
    return {term for part in parts if _scan(part)[1] & _CHANGE for term in terms_in(part)}


def objects_of_change(features: TextFeatures) -> list[str]:
    """What it says was changed: "cancelled the gym", "my standup got pushed".

    Empty if any word of change leaves that open, or has a word that fits any plan.
    """
    if not features.cues & _CHANGE:
        return []
    every, found = joined_words(features.text), []
    leading, owning = lexicon.entries("gate.determiners"), lexicon.entries("gate.others")
    for at, word in enumerate(every):
        if not _meaning(word)[1] & _CHANGE:
            continue
        before = every[max(at - 5, 0) : at]
        if not leading.isdisjoint(every[at + 1 : at + 2]):
            named = every[at + 2 : at + 5]
        elif owned := [start for start, early in enumerate(before) if early in owning]:
            named = before[owned[0] + 1 :]
        else:
            return []
        if not lexicon.entries("gate.any_plan").isdisjoint(named):
            return []
        found += [_meaning(noun)[0] or noun for noun in named]
    return found


def terms_in(text: str) -> dict[str, str]:
    """Only the terms of `read`."""
    every = joined_words(text)
    terms = {term: word for word in every if (term := _meaning(word)[0])}
    if not text.isascii():
        terms.update((piece, piece) for piece in _pieces(every))
    return terms


def body(text: str, sender: str) -> str:
    """The sender's own words, without the greeting and signature that all their mail shares."""
    text = own_words(text[: SCORED_CHARS * 4])[:SCORED_CHARS]
    if "\n" in text:
        lines = _GREETING.sub("", text).split("\n")
        name = set(name_words(sender))
        for position, line in enumerate(lines[1:], 1):
            if line == "-- " or (len(lines) - position < 9 and _signs(line, name)):
                del lines[position:]
                break
        text = "\n".join(lines)
    return _ADDRESSES.sub(" ", text) if "@" in text or "/" in text else text


def quoted(text: str) -> str:
    """The start of what a message quotes."""
    if ">" not in text:
        return ""
    lines = (line[1:] for line in text[: SCORED_CHARS * 4].split("\n") if line.startswith(">"))
    return "\n".join(lines)[:_QUOTE_CHARS]


@lru_cache(maxsize=4096)
def terms_of(label: str) -> dict[str, str]:
    """Of a name, title or place. The result is shared: do not change it."""
    return terms_in(label[:200])


def has_cue(word: str) -> bool:
    """Such a word says how things stand with any plan, and so tells none from another."""
    return bool(_meaning(word)[1] & _SAYS_HOW)


def is_occasion(word: str) -> bool:
    """Such as "dinner", which many plans have in their title."""
    return bool(_meaning(word)[1] & Cue.OUTING.value)


def says_changed(word: str) -> bool:
    return bool(_meaning(word)[1] & _CHANGE)


def is_code(word: str) -> bool:
    """A booking reference or the like, which nothing else shares by chance."""
    return not word.isalpha() and _CODE.fullmatch(word) is not None


def _scan(text: str) -> tuple[dict[str, str], int, list[str]]:
    """Its terms, its cues and marks, and its words."""
    every = joined_words(text)
    terms: dict[str, str] = {}
    found, spaced, seconds = 0, "", None
    for word in every:
        if seconds and word in seconds:
            spaced = spaced or cue_table().lookalikes.sub(" ", f" {' '.join(every)} ")
            for phrase, cue in seconds[word]:
                if phrase in spaced:
                    found |= cue
        term, cue, seconds = _meaning(word)
        found |= cue
        if term:
            terms[term] = word
    if not text.isascii() and is_unspaced(text):
        plain = " ".join(every)
        terms.update((piece, piece) for piece in _pieces(every))
        found |= _NAMES_DAY
        for entry, cue in cue_table().unspaced.items():
            found |= cue * (entry in plain)
    return terms, found, every


def _signs(line: str, name: set[str]) -> bool:
    """A short line that is the sender's name, or holds all of it."""
    said = set(name_words(line)) if len(line) < 60 else set()
    return bool(said and name) and (said <= name or (said >= name and len(said - name) < 5))


def term_of(word: str) -> str:
    """Empty unless the word is distinctive.

    The stem is cut short, to serve for languages that the stemmer does not know, and so that the
    archive's index finds its words by it.
    """
    if word in common_words() or _has_tag(word, _NAME_TAGS) or is_unspaced(word):
        return ""
    if not word.isalpha():
        return word if is_code(word) or (word[0].isalpha() and len(word) > 1) else ""
    return _FOREIGN_ENDING.sub("", stem(word))[:_STEM_CHARS] if len(word) > 2 else ""


@lru_cache(maxsize=1 << 16)
def _meaning(word: str) -> tuple[str, int, dict[str, list[tuple[str, int]]] | None]:
    """Its term, its cues, and the phrases that start with it."""
    table = cue_table()
    cue = table.words.get(word, 0)
    for length in range(4, min(len(word), 11) + 1) if word[:4] in table.heads else ():
        cue |= table.starts.get(word[:length], 0)
    cue |= _HAS_DIGIT * (not word.isalpha()) | _NAMES_DAY * _has_tag(word, _DAY_TAGS)
    return term_of(word), cue, table.phrases.get(word)


def _has_tag(word: str, tags: frozenset[str]) -> bool:
    return not tags.isdisjoint(vocabulary(ENGLISH).tags.get(word, ()))


def _pieces(every: list[str]) -> Iterator[str]:
    for word in filter(is_unspaced, every):
        for run in _SCRIPTS.findall(word):
            if run.isascii():
                yield from filter(None, [term_of(run)])
            elif not _HIRAGANA.match(run):
                yield from (pair for pair in letter_pairs(run) if not _is_common_pair(pair))


def _is_common_pair(pair: str) -> bool:
    return pair in common_words() or _has_tag(" ".join(pair), _DAY_TAGS)
