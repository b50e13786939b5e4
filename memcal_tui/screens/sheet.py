"""What a pane shows, as plain data that a worker thread can build and the pane can compare."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

from msgspec import Struct

from memcal_tui.screens.styled_text import Words, bold, dim


class Cells(Struct, frozen=True):
    """One line, aligned in the sheet's columns."""

    cells: tuple[Words, ...]


class Ends(Struct, frozen=True):
    """One line, with its second part at the right edge."""

    left: Words
    right: Words = ""


class Prose(Struct, frozen=True):
    """Wrapped text, hanging from its lead."""

    text: Words
    lead: Words = ""
    ruled: bool = False
    """Repeat the lead on every line."""
    rule: Words = ""
    """Repeat only this, with which the lead begins."""


class Beside(Struct, frozen=True):
    """Two wrapped texts, side by side."""

    lead: Words
    left: Words
    between: Words
    right: Words
    most: int = 60
    """The left one is no wider than this, nor than half."""


Line: TypeAlias = Cells | Ends | Prose | Beside
BLANK = Ends("")


class Row(Struct, frozen=True):
    lines: tuple[Line, ...]
    key: Hashable = None
    """The cursor follows it through updates. A row with none cannot be selected."""
    item: Any = None
    copied: str = ""


class Column(Struct, frozen=True):
    stretch: int = 0
    """Its share of the spare width. With none, it is as wide as its widest cell."""
    most: int = 200
    right: bool = False
    needs: int = 0
    """It is left out of a pane narrower than this."""


class Sheet(Struct, frozen=True):
    title: Words
    rows: list[Row]
    note: Words = ""
    columns: tuple[Column, ...] = ()
    empty: Words = ""
    """Shown with no rows. It names the next key."""
    more: bool = False
    """There are further rows, to be loaded when the cursor nears the end."""


def fixed(*lines: Line) -> Row:
    return Row(lines)


def heading(text: Words, right: Words = "", *, first: bool = False) -> Row:
    line = Ends(bold(text), right)
    return fixed(line) if first else fixed(BLANK, line)


def facts(pairs: "Iterable[tuple[str, Words | None]]") -> list[Line]:
    """Labels and their values, aligned. Empty values are left out."""
    kept = [(label, value) for label, value in pairs if value]
    width = max((len(label) for label, _ in kept), default=0) + 2
    return [Prose(value, dim(label.ljust(width))) for label, value in kept]
