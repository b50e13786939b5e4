"""The form in which the search index holds text. Changing it needs a migration."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import msgspec

from memcal_tui.text import is_unspaced

TAG = "§"
"""Starts each term that is not a word of the text, so that no typed word can match one."""
NUMBER_TAG = f"{TAG}n"
NUMBER_DIGITS = range(7, 16)
DIGIT_RUN = r"\d(?:(?:[ \xa0\u202f()./\-\u2010-\u2015]{1,3})?\d){6,}"
"""A long number, however it is spaced."""

# All but the characters that SQLite's tokenizer folds as `index_words` does.
_NEEDS_FOLDING = r"[^\0-\x7f\xa0¡¿«»·À-ÅÇ-ÏÑ-ÖÙ-Ýà-åç-ïñ-öù-ýÿ\u2010-\u2027]"
_SAME_LETTER = {
    "æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "\u0131": "i", "ŋ": "n", "ə": "e", "\u02bc": " ",
    "\u0649": "\u064a", "\u06cc": "\u064a", "\u06a9": "\u0643", "\u0629": "\u0647",
    "\u0671": "\u0627", "\u0640": "", "\xad": "", "\u200c": "", "\u200d": "",
}  # fmt: skip


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if is_unspaced(letter) and not letter.isdecimal():
            plain = f" {letter} " if unicodedata.category(letter)[0] in "LM" else " "
        elif letter.isalnum() or letter in _SAME_LETTER:
            parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", letter).casefold())
            plain = "".join(map(_plain_letter, parts))
        else:
            plain = _plain_letter(letter)
        self[code] = plain
        return plain


def _plain_letter(letter: str) -> str:
    if letter in _SAME_LETTER:
        return _SAME_LETTER[letter]
    if letter.isdecimal():
        return str(int(letter))
    if unicodedata.category(letter)[0] == "M":
        # In Indic scripts the marks are the vowels.
        return letter if "\u0900" <= letter <= "\u0dff" else ""
    if is_unspaced(letter):
        return f" {letter} "
    if not letter.isascii():
        stroked = re.match(r"LATIN SMALL LETTER (\w) WITH", unicodedata.name(letter, ""))
        if stroked:
            return stroked[1].lower()
    return letter if letter.isalnum() else " "


FOLDING = _Folding()
"""For `str.translate`: lower case, no accents or strokes, and a space for all between words."""


def index_words(text: str) -> list[str]:
    """In a script without spaces, each letter is a word."""
    return unicodedata.normalize("NFC", text).translate(FOLDING).split()


def digits_of(written: str) -> str:
    """Without the zeros that are dialled before a country or an area."""
    return "".join(index_words(written.replace("(0)", " "))).lstrip("0")


def number_term(digits: str) -> str:
    """Reversed, so that the forms with and without a country code start alike."""
    return NUMBER_TAG + digits[::-1][: NUMBER_DIGITS[-1]]


def symbol_terms(text: str) -> list[str]:
    """For emoji and other signs."""
    signs = set(_possible_signs(text)) if not text.isascii() else ()
    return sorted(f"{TAG}u{ord(s):x}" for s in signs if unicodedata.category(s) in ("So", "Sc"))


def stored_forms(text: str, *envelope: str) -> str:
    """`messages.letters` for a text, subject, sender, address and recipients.

    A JSON list of each field's words (null where the tokenizer finds the same), then the terms
    for numbers and symbols. Empty if there is nothing to add.
    """
    if _is_plain(text):
        return _with_plain_text(*envelope)
    return _joined([_field_forms(text), *map(_repeated_forms, envelope)])


class _FieldForms(NamedTuple):
    folded: str | None = None
    numbers: Sequence[str] = ()
    symbols: Sequence[str] = ()


_PLAIN = _FieldForms()
_find_number = re.compile(r"[0-9][0-9 ()./-]{6}").search
_possible_signs = re.compile(r"[^\0-\x7f\w]").findall


def _is_plain(field: str) -> bool:
    return field.isascii() and not _find_number(field)


def _field_forms(field: str) -> _FieldForms:
    if _is_plain(field):
        return _PLAIN
    needs_folding = not field.isascii() and re.search(_NEEDS_FOLDING, field)
    folded = " ".join(index_words(field)) if needs_folding else None
    return _FieldForms(folded, _number_terms(field), symbol_terms(field))


# The same senders, addresses and subjects come again and again.
_repeated_forms = lru_cache(maxsize=4096)(_field_forms)


@lru_cache(maxsize=4096)
def _with_plain_text(*envelope: str) -> str:
    return _joined([_PLAIN, *map(_repeated_forms, envelope)])


def _joined(fields: list[_FieldForms]) -> str:
    folded, numbers, symbols = zip(*fields, strict=True)
    terms = [*dict.fromkeys(chain(*numbers)), *sorted(set(chain(*symbols)))]
    if not terms and folded.count(None) == len(fields):
        return ""
    return msgspec.json.encode([*folded, " ".join(terms)]).decode()


def _number_terms(text: str) -> list[str]:
    """One for each group of digits at which a number may end."""
    terms: dict[str, None] = {}
    for run in re.findall(DIGIT_RUN, text):
        digits = ""
        for group in index_words(run.replace("(0)", " ")):
            digits = (digits + group).lstrip("0")[-NUMBER_DIGITS[-1] :]
            if len(digits) in NUMBER_DIGITS:
                terms[number_term(digits)] = None
    return list(terms)
