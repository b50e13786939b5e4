"""The keys and terms by which facts are filed and found.

They are stored, so a change to what any of these functions returns needs a migration.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memcal_tui.language import lexicon
from memcal_tui.language.negation import has_negation
from memcal_tui.language.words import letter_pairs, plain_words, stem
from memcal_tui.text import folded, is_unspaced

OWNER = "owner"
_NOT = "not"
# Unlike `words`, it keeps what tells values apart: "1.50", "-18", "A+", "€".
_TOKEN = (
    r"((?:(?<!\w)-)?\d+(?:[.,:/]\d+)*)(?:(?:st|nd|rd|th)\b)?|[^\W\d_]+(?:['’]t\b)?|(?<=\w)-(?!\w)"
    r"|[^\w\s.,:;!?'’‘\"“”()\[\]/–—-]"
)
_CONTRACTED_NOT = r"(?i)\b(?:can['’]?t|cannot|won['’]t|\w+n['’]t|no longer)\b"
_LIST_SEPARATOR = r",|&|\band\b"


class FactToken(NamedTuple):
    stem: str
    word: str
    """Folded, and in its short form if it has one."""
    capital: bool
    """It is not in lower case, so it may be a name."""


def term(word: str) -> str:
    return stem(_pairs("spellings").get(word, word))


def search_forms(text: str) -> list[tuple[str, str]]:
    """Each word's stem and the word itself, which may be only the start of one."""
    forms: list[tuple[str, str]] = []
    for word in plain_words(text):
        if not word.isascii() and is_unspaced(word):
            forms += ((pair, pair) for pair in letter_pairs(word) or [word])
        else:
            forms.append((term(word), word))
    return list(dict.fromkeys(forms))


def terms(text: str) -> list[str]:
    """Stems, each once."""
    return list(dict.fromkeys(root for root, _ in search_forms(text)))


def filed_under(subject: str, attribute: str, value: str) -> str:
    """A note's stems and words, each between spaces."""
    text = f"{subject_key(subject)} {attribute} {value}"
    forms = [form for stem_and_word in search_forms(text) for form in stem_and_word]
    return f" {' '.join(dict.fromkeys(forms + plain_words(attribute_key(attribute))))} "


def subject_key(subject: str) -> str:
    """Not stemmed: Robert is not Roberts."""
    key = " ".join(plain_words(subject)).removeprefix("the ") or subject.replace("|", "/")
    return OWNER if key in lexicon.entries("notes.owner") else key


def attribute_key(attribute: str) -> str:
    key = _stemmed(attribute).removeprefix("the ")
    return _attribute_synonyms().get(key, key) or attribute.replace("|", "/")


def fact_key(subject: str, attribute: str, value: str) -> str:
    """Of an attribute with many values, each value has a key of its own, shared by its denial."""
    about = attribute_key(attribute)
    key = f"{subject_key(subject)}|{about}"
    if about.rpartition(" ")[2] not in listed_terms("many_valued"):
        return key
    affirmed = (token.stem for token in value_tokens(value) if not is_negating(token.word))
    return f"{key}|{' '.join(affirmed)}"


def is_verbatim(key: str) -> bool:
    return key.split("|")[1].rpartition(" ")[2] in listed_terms("verbatim")


def is_negated(value: str) -> bool:
    return has_negation(value) or lexicon.pattern("notes.ended").search(folded(value)) is not None


def is_negating(word: str) -> bool:
    return not is_unspaced(word) and is_negated(word)


@lru_cache(maxsize=4096)
def value_tokens(value: str) -> tuple[FactToken, ...]:
    """Without articles, and with the items of a list in one order."""
    text = re.sub(_CONTRACTED_NOT, _NOT, unicodedata.normalize("NFC", value))
    items = re.split(_LIST_SEPARATOR, text)
    # Sorting would part a number or a denial from what it goes with.
    if len(items) == 1 or re.search(r"\d", text) or is_negated(text):
        return _without_filler(text)
    return tuple(token for item in sorted(map(_without_filler, items)) for token in item)


def tokens(text: str) -> Iterator[tuple[FactToken, re.Match[str]]]:
    """Each with its place in the text."""
    short_forms = _pairs("short_forms")
    for found in re.finditer(_TOKEN, text):
        written = found[1] or found[0]
        word = folded(written)
        short = short_forms.get(word[:-1] if word.endswith("days") else word)
        yield FactToken(short or term(word), short or word, not written.islower()), found


@cache
def listed_terms(name: str) -> frozenset[str]:
    return frozenset(map(term, lexicon.entries(f"notes.{name}")))


def _without_filler(text: str) -> tuple[FactToken, ...]:
    found, filler = list(tokens(text)), lexicon.entries("notes.filler")
    return tuple(
        token
        for place, (token, written) in enumerate(found, 1)
        # The A of "Gate A" and "A positive" is no article.
        if token.word not in filler or place == len(found) or written[0].isupper()
    )


def _stemmed(attribute: str) -> str:
    """The past keeps its ending: where someone worked is not where they work."""
    return " ".join(word if word.endswith("ed") else term(word) for word in plain_words(attribute))


@cache
def _attribute_synonyms() -> dict[str, str]:
    return {_stemmed(name): _stemmed(usual) for name, usual in _pairs("attributes").items()}


@cache
def _pairs(name: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in lexicon.entries(f"notes.{name}"))
