"""Finds street addresses. It stands below the readers of times and of places, which both use it."""

import re
from functools import cache

from memcal_tui.language import lexicon
from memcal_tui.precomputed import fixed_pattern

_NO_STREET_NAME = (
    r"[ap]\.?m|at|in|on|by|to|or|and|for|is|if|so|my|our|your|the|a|min\w*|hours?|hrs?|o|uhr"
)


def find_addresses(text: str) -> list[tuple[int, int]]:
    """The spans of "9 Birch Road, Apt 2", "Kantstraße 71" and "8 rue Mercière", in order.

    The text may be folded or as written.
    """
    return [found.span() for found in _address().finditer(text)]


@cache
def _address() -> re.Pattern[str]:
    leading = [_spellings(language) for language in ("fr", "es", "it", "pt")]
    endings = "|".join(sorted(lexicon.entries("place.street_endings"))) + "|straße"
    number = r"\d{1,5}[a-z]?\b(?![:.]\d| ?(?:[ap]\.?m|uhr)\b)"
    name = rf"(?!(?:{_NO_STREET_NAME})\b)(?:[^\W\d][\w'’-]*\.?|\d+(?:st|nd|rd|th))"
    return fixed_pattern(
        rf"(?<![:.\d])\b{number} (?:{name} ){{1,3}}(?:{_spellings('en')})\b"
        r"(?:,? (?:apt|unit|suite|flat)\.? \w+)?"
        rf"|\b[^\W\d][\w-]{{2,40}}(?:{endings}| stra(?:ß|ss)e| str)\.? {number}"
        rf"|(?<![:.\d])\b{number},? (?:{leading[0]}) (?:(?:de|du|des|la) ){{0,2}}[\w'’-]+"
        rf"|\b(?:{'|'.join(leading[1:])}) (?:{name} ){{0,2}}{name},? {number}",
        re.IGNORECASE,
    )


def _spellings(language: str) -> str:
    return "|".join(sorted(" ".join(lexicon.entries("place.streets", language)).split()))
