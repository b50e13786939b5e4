"""What each word of time means, by language. Names come from CLDR, the rest from `[time]` lists.

An entry `noon=12` in the list `named_hour` gives the word "noon" the tag `named_hour` with the
value "12". docs/language.md says what each list is for.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from memcal_tui.language import lexicon
from memcal_tui.precomputed import fixed_pattern, precomputed
from memcal_tui.text import folded

Tags = dict[str, str]

ENGLISH = "en"
GRAMMARS = (ENGLISH, "de", "fr", "es", "it", "pt", "nl")
"""Their short words collide ("so", "do", "due"), so a text is read in one of them at a time.
The words of every other language are always read."""

_NO_VOTES = dict.fromkeys(GRAMMARS, 0.0) | {ENGLISH: 0.5}
_ALWAYS_READ = ("weekday", "weekdays", "month", "no_month", "ahead", "zone", "vague")
_TELLING = ("unit", "move", "delay", "next", "later", "earlier", "weekdays", "every", "oclock")
_BORROWED = {
    "negation": "negation.words",
    "neutral": "negation.idioms",
    "turn": "negation.scope_ends",
}
"""Tags whose words other readers' lists supply."""
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
PIECE = fixed_pattern(
    r"(?:https?://|www\.)\S+|\d{4}[-/]\d\d?[-/]\d\d?(?!\d)|\d\d?-\d\d?-\d{4}(?!\d)"
    r"|\d{3}-\d{3}-\d{4}|(?!\d(?:[03]0|[14]5))\d{3}-\d{4}|\d+(?:,\d{3})+(?!\d)"
    r"|\d+(?:[:.]\d+)+|\d+(?:/\d+(?![:\d]|\ ?[ap]m))*"
    rf"|[^\W\d_{_UNSPACED}]+|[^ \t\r\xa0]"
)
"""A link, a number with its inner punctuation, a word, or any other single character."""
_MARKS: dict[str, Tags] = {
    "-": {"dash": ""},
    "~": {"dash": "", "about": ""},
    "@": {"at": ""},
    "→": {"arrow": ""},
    "- >": {"arrow": ""},
    "= >": {"arrow": ""},
    "/": {"or": ""},
    "&": {"and": ""},
    "pm": {"meridiem": "pm"},
    "p . m": {"meridiem": "pm"},
    "p . m .": {"meridiem": "pm"},
    "am": {"meridiem": "am"},
    "a . m": {"meridiem": "am"},
    "a . m .": {"meridiem": "am"},
}


class Vocabulary:
    def __init__(self, language: str) -> None:
        self.tags = _tags(language)
        """By phrase, with a space between its pieces."""
        self.prefixes = _prefixes(language)
        """What a longer phrase begins with."""


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(language)


@precomputed
def _tags(language: str) -> dict[str, Tags]:
    found = {key: dict(tags) for key, tags in _MARKS.items()}
    for code in languages():
        whole = code == language or code not in GRAMMARS
        for tag, phrase, value in _entries(code, whole):
            for key in _spellings(phrase):
                if code == language or tag not in found.get(key, ()):
                    found.setdefault(key, {})[tag] = value
    found.update(_compounds())
    if language == ENGLISH:
        found = _misspellings() | found
    for key, tags in found.items():
        # "Does not" is matched whole, which would hide its "not".
        if "refusal" in tags and any("negation" in found.get(word, ()) for word in key.split()):
            tags["negation"] = ""
    return found


@precomputed
def _prefixes(language: str) -> set[str]:
    return {key[:cut] for key in _tags(language) if " " in key for cut in _spaces(key)}


def language_of(pieces: list[str]) -> str:
    """The grammar with the most of its own words among them. One letter is not enough."""
    markers = _markers()
    votes = _NO_VOTES.copy()
    for word in set(filter(markers.__contains__, pieces)):
        for language in markers[word]:
            votes[language] += 1 if len(word) > 1 else 0.4
    return max(votes, key=votes.__getitem__)


def valued(name: str, language: str | None = None) -> Iterator[tuple[str, str]]:
    """The phrases of a `[time]` list, each with its value or ""."""
    for entry in sorted(lexicon.entries(f"time.{name}", language)):
        phrase, _, value = entry.partition("=")
        yield phrase, value


@cache
def _cldr() -> dict[str, dict[str, dict[str, int]]]:
    path = Path(__file__).parents[1] / "data" / "cldr.json"
    return msgspec.json.decode(path.read_bytes(), type=dict[str, dict[str, dict[str, int]]])


@cache
def _entries(language: str, whole: bool) -> list[tuple[str, str, str]]:
    """Tag, phrase and value."""
    found = [
        (tag, folded(name).rstrip("."), str(number))
        for tag, names in _cldr()[language].items()
        if tag in _ALWAYS_READ or (whole and language in GRAMMARS)
        for name, number in names.items()
    ]
    for tag in lexicon.names("time", language) if whole else _ALWAYS_READ:
        if tag not in ("markers", "cities"):
            found += [(tag, phrase, value) for phrase, value in valued(tag, language)]
    for tag, name in _BORROWED.items():
        if whole and (language in GRAMMARS or tag == "negation"):
            found += [(tag, phrase, "") for phrase in lexicon.entries(name, language)]
    if whole and language in GRAMMARS:
        streets = " ".join(lexicon.entries("place.streets", language))
        found += [("street", word, "") for word in streets.split()]
    return found


def _spellings(phrase: str) -> set[str]:
    """People leave out apostrophes and hyphens."""
    if phrase.isascii() and phrase.replace(" ", "").isalpha():
        return {phrase}
    phrase = phrase.replace("’", "'").replace("ʼ", "'")
    forms = {phrase, phrase.replace("'", ""), phrase.replace("-", " ")}
    return {" ".join(PIECE.findall(form)) for form in forms}


def _spaces(key: str) -> list[int]:
    return [place for place, character in enumerate(key) if character == " "]


def _misspellings() -> dict[str, Tags]:
    """One letter dropped, or two swapped. Unread, "modnay at 3" would be today at 3."""
    return {
        wrong: {"weekday": str(number)}
        for name, number in _cldr()[ENGLISH]["weekday"].items()
        for word in [name.lower()]
        for cut in range(1, len(word) - 1)
        for wrong in (
            word[:cut] + word[cut + 1 :],
            word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :],
        )
    }


@cache
def _compounds() -> dict[str, Tags]:
    """A weekday and a part of the day in one word: "Sonntagabend", "vrijdagmiddag"."""
    return {
        folded(name) + word: {"weekday": str(number), "part": part}
        for language in ("de", "nl")
        for name, number in _cldr()[language]["weekday"].items()
        for word, part in valued("day_ending", language)
    }


@precomputed
def _markers() -> dict[str, list[str]]:
    """Words that tell a language, each to the languages that have it."""
    markers: dict[str, list[str]] = {}
    english = {phrase for _, phrase, _ in _entries(ENGLISH, True)}
    for language in GRAMMARS:
        names = {
            phrase for tag, phrase, _ in _entries(language, False) if tag in ("weekday", "ahead")
        }
        telling = {
            phrase for tag in _TELLING for phrase, _ in valued(tag, language) if len(phrase) > 4
        }
        telling = telling if language == ENGLISH else telling - english
        for word in names | telling | lexicon.entries("time.markers", language):
            markers.setdefault(word, []).append(language)
    return markers


def languages() -> list[str]:
    return list(_cldr())
