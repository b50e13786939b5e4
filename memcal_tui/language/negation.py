"""Tells whether words stand under a negation."""

import re
from functools import cache

from memcal_tui.language import lexicon
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded

_REACH_WORDS = 5
_REACH_CHARS = 80
_PUNCTUATION = r"[,;:!?\n()…—–、。，！？]|\.(?!\w)| - "


@cache
def negation_words() -> frozenset[str]:
    """Folded, with contractions as they are typed with and without an apostrophe."""
    listed = lexicon.entries("negation.words")
    return listed | {word.replace("'", "") for word in listed}


def has_negation(text: str) -> bool:
    return _last_negation(folded(text)) is not None


def is_denied(text: str, begin: int, end: int) -> bool:
    """Whether that span of the folded text is denied within its clause."""
    before = _clause_break().split(text[max(begin - _REACH_CHARS, 0) : begin])[-1]
    negation = _last_negation(before + text[begin:end], before=len(before))
    if negation and len(before[negation.end() :].split()) < _REACH_WORDS:
        return True
    return _trailing_negation().match(text, end) is not None


def _last_negation(text: str, before: int | None = None) -> re.Match[str] | None:
    found = (match for match in _negations().finditer(text) if not match["idiom"])
    return max(
        (match for match in found if before is None or match.end() <= before),
        key=re.Match.end,
        default=None,
    )


@cache
def _negations() -> re.Pattern[str]:
    # Idioms match first, and so use up the negation that they hold: "don't forget".
    idioms, words = map(lexicon.alternatives, ("negation.idioms", "negation.words"))
    return fixed_pattern(rf"(?P<idiom>{idioms})|{words}")


@cache
def _clause_break() -> re.Pattern[str]:
    return fixed_pattern(rf"{_PUNCTUATION}|{lexicon.alternatives('negation.scope_ends')}")


@cache
def _trailing_negation() -> re.Pattern[str]:
    """As in "annule pas", "abgesagt ist es nicht" and "中止じゃない"."""
    return fixed_pattern(rf"\s?{lexicon.alternatives('negation.trailing')}")
