"""The words by which notes are filed and found."""

import re

from memcal_tui.text import folded, is_unspaced

OWNER = "owner"
_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_THE_OWNER = frozenset({"i", "me", "my", "myself", "self", "user", OWNER})
_ATTRIBUTES = {
    "phone number": "phone",
    "telephone": "phone",
    "telephone number": "phone",
    "e mail": "email",
    "email address": "email",
    "e mail address": "email",
    "home address": "address",
    "allergic to": "allergy",
    "allergic": "allergy",
}
_SPELLINGS = {"favourite": "favorite", "colour": "color", "allergic": "allergy"}


def stem(word: str) -> str:
    """Without an English plural."""
    if len(word) > 4 and word.endswith("ies"):
        word = f"{word[:-3]}y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]
    return _SPELLINGS.get(word, word)


def plain_words(text: str) -> list[str]:
    return _WORD.findall(_POSSESSIVE.sub("", folded(text)))


def terms(text: str) -> list[str]:
    """Stems, each once. A script without spaces is cut into overlapping pairs."""
    found: list[str] = []
    for word in plain_words(text):
        if not word.isascii() and is_unspaced(word):
            found += (word[at : at + 2] for at in range(max(len(word) - 1, 1)))
        else:
            found.append(stem(word))
    return list(dict.fromkeys(found))


def subject_key(subject: str) -> str:
    """Not stemmed: Robert is not Roberts."""
    key = " ".join(plain_words(subject)).removeprefix("the ") or subject.replace("|", "/")
    return OWNER if key in _THE_OWNER else key


def attribute_key(attribute: str) -> str:
    key = " ".join(map(stem, plain_words(attribute))).removeprefix("the ")
    return _ATTRIBUTES.get(key, key) or attribute.replace("|", "/")
