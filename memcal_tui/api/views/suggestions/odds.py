"""Weighs the values that could be suggested against each other, by the table in `odds.csv`.

`python -m benchmarks.fit_suggestions` fits the table. Nothing changes it in a home.
"""

import csv
from collections.abc import Iterable, Sequence
from functools import cache
from math import exp
from pathlib import Path

from msgspec import Struct

from memcal_tui.api.views.suggestions.suggestion import Suggested

FILE = Path(__file__).with_name("odds.csv")
Signs = dict[str, float]
"""Rows of the table, each with its strength from 0 to 1."""


class Option(Struct):
    offer: Suggested
    """With no values, it stands for no change."""
    signs: Signs


@cache
def _weights() -> dict[str, float]:
    with FILE.open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, skipinitialspace=True)
        return {row["sign"]: float(row["weight"]) for row in rows}


def ranked(options: Sequence[Option]) -> list[tuple[float, Option]]:
    """Each with its chance of being the right one. The likeliest is first."""
    weights = _weights()
    odds = [exp(sum(weights[name] * n for name, n in one.signs.items())) for one in options]
    total = sum(odds)
    chances = [(part / total, one) for part, one in zip(odds, options, strict=True)]
    return sorted(chances, key=lambda pair: -pair[0])


def strongest(found: Iterable[tuple[str, float]]) -> Signs:
    """A sign that is found twice counts once."""
    signs: Signs = {}
    for name, strength in found:
        signs[name] = max(strength, signs.get(name, 0))
    return signs
