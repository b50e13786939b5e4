"""Word lists, read from `data/`: one TOML file a language.

A list is a literal string of comma-separated words or phrases, under a name such as
`status.cancelled`. A trailing `*` stands for any ending. A message does not say what language it
is in, so each list is the union of all languages unless one is asked for.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from memcal_tui.precomputed import fixed_pattern, precomputed
from memcal_tui.text import folded, is_unspaced

_DATA = Path(__file__).with_name("data")


@cache
def _texts() -> list[tuple[str, str]]:
    paths = sorted(_DATA.glob("*.toml"))
    return [(path.stem, "\n" + path.read_text("utf-8")) for path in paths]


@cache
def _section(name: str) -> list[tuple[str, dict[str, str]]]:
    """Each language's lists in it. Only it is parsed, since a turn waits for a few sections."""
    return [
        (code, tomllib.loads(text.partition(f"\n[{name}]\n")[2].partition("\n[")[0]))
        for code, text in _texts()
    ]


@precomputed
def entries(name: str, language: str | None = None) -> frozenset[str]:
    """The list's words and phrases, folded."""
    section, key = name.split(".", 1)
    lists = [
        found[key] for code, found in _section(section) if language in (None, code) and key in found
    ]
    if not lists and language is None:
        raise KeyError(f"No language has the word list {name}")
    return frozenset(" ".join(entry.split()) for entry in folded(",".join(lists)).split(",")) - {""}


@precomputed
def names(section: str, language: str) -> list[str]:
    """The lists that a language has in that section."""
    return [key for code, found in _section(section) if code == language for key in found]


@precomputed
def alternatives(name: str, language: str | None = None) -> str:
    """A regular expression for any entry as whole words, longest first. It reads folded text."""
    ordered = sorted(entries(name, language), key=lambda entry: (-len(entry), entry))
    spaced = "|".join(_expression(entry) for entry in ordered if not is_unspaced(entry))
    unspaced = "".join(f"|{_expression(entry)}" for entry in ordered if is_unspaced(entry))
    return rf"(?:(?<!\w)(?:{spaced or '(?!)'})(?!\w){unspaced})"


@cache
def pattern(name: str) -> re.Pattern[str]:
    return fixed_pattern(alternatives(name))


def _expression(entry: str) -> str:
    return re.escape(entry).replace(r"\*", r"\w*").replace("'", "['’]?")
