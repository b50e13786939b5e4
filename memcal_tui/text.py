"""Keeps other people's text inert, and compares it."""

import re
import unicodedata
from functools import cache

from memcal_tui.precomputed import fixed_pattern

_ESCAPES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b\]|\x9d)[^\x07\x1b\x9c\n]{0,2048}(?:\x07|\x1b\\|\x9c)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_DELIMITERS = str.maketrans({"<": "‹", ">": "›", '"': "'"})
_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"'})
_MARKS = re.compile(r"[\u0300-\u036f]")
_QUOTED_LINE = re.compile(r"^[ \t]*>.*$", re.MULTILINE)


@cache
def _unspaced_letter() -> re.Pattern[str]:
    """Compiling such wide ranges takes 2 ms, which ASCII text does not need."""
    return fixed_pattern(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def printable(text: str) -> str:
    """Drop terminal escapes, control characters and invisible overrides. Lines and tabs stay."""
    return text if text.replace("\n", "").isprintable() else _ESCAPES.sub("", text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(printable(text[: limit * 8].replace("\r", " ")).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def inert(text: str, limit: int = 80) -> str:
    """One short line that can close neither a host's tag nor the quotes put around it."""
    return one_line(text, limit).translate(_DELIMITERS)


def squeezed(text: str) -> str:
    """The form in which quotes are compared: wrapping and curly quotes do not count."""
    return " ".join(unicodedata.normalize("NFC", printable(text)).translate(_PUNCTUATION).split())


def folded(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def is_unspaced(text: str) -> bool:
    """Whether it has a script in which spaces do not mark off the words."""
    return not text.isascii() and _unspaced_letter().search(text) is not None


def spaced_letters(text: str) -> str:
    """Lets an index of words find any run of such a script, as a phrase. Empty for other text."""
    if not is_unspaced(text):
        return ""
    return _unspaced_letter().sub(r" \g<0> ", text)


def own_words(text: str) -> str:
    """A message without its quoted history, which every source marks with a leading `>`."""
    return _QUOTED_LINE.sub("", text) if ">" in text else text


def marked_as_history(line: str) -> str:
    return f">{line}" if line[:1] in (">", "") else f"> {line}"


def bare_letters(text: str) -> str:
    """What stays of a text however it is wrapped, quoted or punctuated."""
    return "".join(filter(str.isalnum, text)).casefold()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
