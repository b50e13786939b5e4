"""Prints for people. Text is never read as markup, and NO_COLOR is honoured by Rich."""

import sys
from collections.abc import Iterable

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from memcal_tui.errors import Refusal
from memcal_tui.text import printable

Cell = str | tuple[str, str]
"""Text, or text and its style."""


def say(*parts: Cell) -> None:
    Console(highlight=False).print(Text.assemble(*map(_text, parts)), soft_wrap=True)


def columns(rows: Iterable[Iterable[Cell]]) -> None:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*map(_text, row))
    for column in table.columns:
        column.overflow = "fold"
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 1000)
    with console.capture() as drawn:
        console.print(table)
    for line in drawn.get().splitlines():
        print(line.rstrip())


def require_yes(question: str, *, already: bool) -> None:
    if already:
        return
    if not sys.stdin.isatty():
        raise Refusal(f"{question} Pass --yes to confirm. Nothing was changed.")
    if not typer.confirm(question):
        raise Refusal("Nothing was changed.")


def _text(cell: Cell) -> Text:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return Text(printable(text), style)
