"""Styled text as plain data, which becomes Textual's `Content` when it is drawn.

Sheets do not hold `Content` itself: it compares and hashes by its text alone, so a pane would miss
a change of style, and it keeps terminal escapes. `content` strips those, and parses no markup.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TypeAlias

from msgspec import Struct
from textual.content import Content

from memcal_tui.screens.shortcuts import key_names
from memcal_tui.text import printable


class Styled(Struct, frozen=True):
    style: str
    words: "Words"


class Key(Struct, frozen=True):
    """The key that the owner has for an action."""

    action: str


Words: TypeAlias = "str | Styled | Key | tuple[Words, ...]"

bold = partial(Styled, "bold")
dim = partial(Styled, "dim")
italic = partial(Styled, "italic")
struck = partial(Styled, "dim strike")
accent = partial(Styled, "$text-primary")
info = partial(Styled, "$text-secondary")
good = partial(Styled, "$text-success")
warn = partial(Styled, "$text-warning")
bad = partial(Styled, "$text-error")

_BREAKS = str.maketrans({"\t": " ", "\u2028": " ", "\u2029": " "})


def joined(parts: "Iterable[Words | None]", separator: Words = " · ") -> Words:
    """Empty parts are left out."""
    kept = [part for part in parts if part]
    return tuple(word for part in kept for word in (dim(separator), part))[1:]


def content(words: Words, keys: Mapping[str, str], *, lines: bool = False) -> Content:
    """One line, unless `lines` lets the text keep its breaks."""
    spans = [
        (text if lines else text.replace("\n", " "), style)
        for text, style in _spans(words, "", keys)
    ]
    return Content.assemble(*spans)


def plain(words: Words) -> str:
    return "".join(text for text, _ in _spans(words, "", {}))


def _spans(words: Words, style: str, keys: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    if isinstance(words, str):
        yield printable(words).translate(_BREAKS), style
    elif isinstance(words, Key):
        yield key_names(words.action, keys)[0], "bold $text-primary"
    elif isinstance(words, Styled):
        yield from _spans(words.words, f"{style} {words.style}".strip(), keys)
    else:
        for part in words:
            yield from _spans(part, style, keys)
