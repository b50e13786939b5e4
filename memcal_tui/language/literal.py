"""Finds a value that must be given in so many words, such as a fact's.

Every word of it must be there, but for stop words, endings and usual abbreviations. A number stays
with its word and a name stays whole. What the value denies, the text must deny, and nothing else.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from memcal_tui.language import facts, lexicon
from memcal_tui.language.facts import FactToken
from memcal_tui.language.negation import is_denied
from memcal_tui.language.words import sentences, stop_words
from memcal_tui.text import folded, is_unspaced

_PART_END = r"[,;](?!\d)|(?<!\d),|\s(?:and|&)\s"
_PHONE = r"\+?\(?\d[\d ().-]{5,}\d"
_ONE_PIECE = r"\S+@\S+|\w+://\S+|www\.\S+"
_CASE_ENDINGS = ("e", "en", "er", "em", "es")
_CONTEXT_CHARS = 100
_ENDED_REACH_WORDS = 3
_SENTENCE_CHARS = 4000


class _Word(NamedTuple):
    token: FactToken
    begin: int
    end: int


class _Sentence:
    """Or one part of the value. It is split once, however often it is compared."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def content(self) -> list[_Word]:
        return _content(self.text)


def find_literal(value: str, texts: Sequence[str]) -> list[int]:
    """The texts that each give the whole value; failing that, the one that completes it.

    Each item of a list, or part of an address, must be within one sentence.
    """
    value = unicodedata.normalize("NFC", value)
    parts = [part.strip() for part in re.split(_PART_END, value) if part.strip()] or [value]
    split = [[_Sentence(sentence) for sentence in _sentences(text)] for text in texts]
    giving = [
        {index for index, said in enumerate(split) if any(_gives(one, part) for one in said)}
        for part in map(_Sentence, dict.fromkeys(parts))
    ]
    if whole := set.intersection(*giving):
        return sorted(whole)
    return [max(map(min, giving))] if all(giving) else []


def _sentences(text: str) -> list[str]:
    return [
        sentence[at : at + _SENTENCE_CHARS + _CONTEXT_CHARS]
        for sentence in sentences(unicodedata.normalize("NFC", text))
        for at in range(0, len(sentence), _SENTENCE_CHARS)
    ]


def _gives(spoken: _Sentence, asked: _Sentence) -> bool:
    sentence, part, wanted = spoken.text, asked.text, asked.content
    if re.fullmatch(_ONE_PIECE, part) or not wanted:
        whole = rf"(?<![\w.@-]){re.escape(part)}(?![\w@-]|[./]\w)"
        places = re.finditer(whole, sentence, re.IGNORECASE)
        return any(not _denied(sentence, *place.span()) for place in places)
    if re.fullmatch(_PHONE, part):
        digits = r"[ ().-]*".join(re.findall(r"\d", part))
        places = re.finditer(rf"(?<!\d){digits}(?!\d)", sentence)
        return any(not _denied(sentence, *place.span()) for place in places)
    said = spoken.content
    if not any(_span(wanted[0].token, word) for word in said):
        return False
    denials = [_denied(part, word.begin, word.end) for word in wanted]
    found: list[set[int]] = []
    for index, word in enumerate(wanted):
        # A negation reaches only so far, so compare where it begins to hold.
        compared = index == 0 or (denials[index] and not denials[index - 1])
        spans = ((at, _span(word.token, other)) for at, other in enumerate(said))
        found.append(
            {
                at
                for at, span in spans
                if span and (not compared or _denied(sentence, *span) == denials[index])
            }
        )
        if not found[-1]:
            return False
    return _keeps_together([word.token for word in wanted], found)


def _content(text: str) -> list[_Word]:
    """Without negations and stop words. The letter of "Gate A" or "9b" is not one of those."""
    return [
        _Word(token, *written.span())
        for token, written in facts.tokens(text)
        if not facts.is_negating(token.word)
        and (token.word not in stop_words() or _is_label(text, written))
        and not (token.word == "longer" and text[: written.start()].lower().endswith("no "))
    ]


def _is_label(text: str, written: re.Match[str]) -> bool:
    after_digit = text[written.start() - 1 : written.start()].isdigit()
    return after_digit or (len(written[0]) == 1 and written[0].isupper() and written[0] != "I")


def _span(wanted: FactToken, said: _Word) -> tuple[int, int] | None:
    """Where the word that is said gives the one that is wanted, if it does."""
    if not wanted.word.isascii() and is_unspaced(wanted.word):
        at = said.token.word.find(wanted.word)
        return (said.begin + at, said.begin + at + len(wanted.word)) if at >= 0 else None
    return (said.begin, said.end) if _is_form_of(wanted, said.token) else None


def _is_form_of(wanted: FactToken, said: FactToken) -> bool:
    if wanted.word == said.word:
        return True
    if wanted.word.endswith(_CASE_ENDINGS) and said.word.endswith(_CASE_ENDINGS):
        bare, other = (token.word.rpartition("e")[0] for token in (wanted, said))
        if bare == other and len(bare) > 4:
            return True
    # In Latin script a name has one form: Robert is not Roberts.
    if wanted.capital and said.capital and wanted.word.isascii():
        return False
    return wanted.stem == said.stem or {wanted.stem, said.stem} <= facts.listed_terms("liking")


def _keeps_together(wanted: list[FactToken], found: list[set[int]]) -> bool:
    """False for "8 Birch Road" in "8 pm at 9 Birch Road", and "Joan Lee" in "Joan and Jon Lee"."""
    follows = [any(at + 1 in second for at in first) for first, second in pairwise(found)]
    touches = [
        any(not second.isdisjoint((at - 1, at, at + 1)) for at in first)
        for first, second in pairwise(found)
    ]
    for index, token in enumerate(wanted):
        if token.word[-1].isdigit() and touches and not any(touches[max(index - 1, 0) : index + 1]):
            return False
    for index, pair in enumerate(pairwise(wanted)):
        numbers = sum(token.word[-1].isdigit() for token in pair)
        names = all(token.capital and not is_unspaced(token.word) for token in pair)
        if names and not (touches[index] if numbers == 1 else follows[index]):
            return False
    return True


def _denied(text: str, begin: int, end: int) -> bool:
    before, word = folded(text[max(begin - _CONTEXT_CHARS, 0) : begin]), folded(text[begin:end])
    plain = before + word + folded(text[end : end + _CONTEXT_CHARS])
    if is_denied(plain, len(before), len(before) + len(word)):
        return True
    near = re.split(r"[,;:]|\b(?:and|but|now)\b", before)[-1].split()[-_ENDED_REACH_WORDS - 2 :]
    return lexicon.pattern("notes.ended").search(" ".join(near)) is not None
