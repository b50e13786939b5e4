"""Prints for people. Text is never read as markup, and NO_COLOR is honoured.

Rich and Typer load only when needed: each takes longer than a whole `memcal add`'s write.
"""

import os
import sys
from collections.abc import Iterable

from memcal_tui.api.json_text import encoded
from memcal_tui.errors import Refusal
from memcal_tui.text import printable

Cell = str | tuple[str, str]
"""Text, or text and its style."""


_SGR = {"bold": 1, "dim": 2, "italic": 3, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def say(*parts: Cell) -> None:
    plain = (
        not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    )
    line = ""
    for text, style in map(_safe, parts):
        codes = ";".join(str(_SGR[word]) for word in style.split() if word in _SGR)
        line += text if plain or not (codes and text) else f"\x1b[{codes}m{text}\x1b[0m"
    print(line, flush=True)


def print_json(value: object) -> None:
    print(encoded(value, 2 if sys.stdout.isatty() else 0).decode(), end="")


def columns(rows: Iterable[Iterable[Cell]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*(Text(*_safe(cell)) for cell in row))
    for column in table.columns:
        column.overflow = "fold"
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 1000)
    with console.capture() as drawn:
        console.print(table)
    for line in drawn.get().splitlines():
        print(line.rstrip())


def require_yes(question: str, *, already: bool) -> None:
    import typer

    if already:
        return
    if not sys.stdin.isatty():
        raise Refusal(f"{question} Pass --yes to confirm. Nothing was changed.")
    if not typer.confirm(question):
        raise Refusal("Nothing was changed.")


def _safe(cell: Cell) -> tuple[str, str]:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return printable(text), style
