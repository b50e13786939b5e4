"""Turns signals into scores and reasons, by the table in `weights.csv`.

`python -m benchmarks.fit_leads` fits the table. Nothing changes it in a home.
"""

import csv
from functools import cache
from math import exp
from pathlib import Path

import msgspec

from memcal_tui.gate.remarks import Envelope, Match, Signals
from memcal_tui.text import inert

FILE = Path(__file__).with_name("weights.csv")
COLUMNS = "plans", "alone", "about", "news"
NAMED = 0.7
"""With this much of its title, a message names the item."""
_WORTH_SAYING = 0.1
_LEAD = 0.3
"""The least chance of being news of the item. It is low, since a lead raises no flag."""
_SURE = 0.99
_UNRIVALLED = "code", "says_so", "leaves_it"
_HINTS = frozenset(
    "title occasion place code name evidence topic heading its_date its_day its_week today "
    "its_time".split()
)


class Table(msgspec.Struct):
    plans: dict[str, float]
    """Log-odds that a message is about any plan."""
    alone: dict[str, float]
    """Log-odds that it is about a given item, if read by itself."""
    about: dict[str, float]
    """The same, if read with the talk before it."""
    news: dict[str, float]
    """Log-odds that, if so, it helps to change the item."""
    reasons: dict[str, str]


@cache
def table() -> Table:
    with FILE.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, skipinitialspace=True))
    return Table(
        **{column: {row["signal"]: float(row[column]) for row in rows} for column in COLUMNS},
        reasons={row["signal"]: row["reason"] for row in rows if row["reason"]},
    )


def total(weights: dict[str, float], signals: Signals) -> float:
    found = 0.0
    for name in signals:
        found += weights[name] * signals[name]
    return found


def naming(signals: Signals) -> float:
    """How plainly the message points at this item and no other."""
    get = signals.get
    return min(get("title", 0) + get("place", 0) + get("code", 0) + get("its_date", 0), 1)


def hinting(signals: Signals) -> float:
    """How far its words and days point at the item. The whole title is 1."""
    weights = table().alone
    found = sum([weights[name] * signals[name] for name in signals if name in _HINTS])
    return min(found / weights["title"], 1)


def planning(wording: Signals) -> float:
    return 1 / (1 + exp(-total(table().plans, wording)))


def rank(weights: dict[str, float], wording: Signals, matches: dict[int, Match]) -> None:
    """Set the scores. One remark is about one plan, unless it names more."""
    shared = total(weights, wording)
    odds = [exp(shared + total(weights, match.signals)) for match in matches.values()]
    best = max(odds)
    # "We have to cancel" is news even where it might be of any of several plans.
    every = best if "bare_change" in wording and "regret" in wording else sum(odds)
    for match, own in zip(matches.values(), odds, strict=True):
        signals = match.signals
        is_named = signals.get("title", 0) >= NAMED or not signals.keys().isdisjoint(_UNRIVALLED)
        match.score = min(own / (1 + (own if is_named else best)), _SURE)
        match.share = own / (1 + (own if is_named else every))


def is_lead(wording: Signals, match: Match) -> bool:
    weights = table().news
    news = total(weights, wording) + total(weights, match.signals)
    return match.share / (1 + exp(-news)) >= _LEAD


def reasons(wording: Signals, match: Match, envelope: Envelope) -> list[str]:
    """In the table's order. They quote only the message itself, since others may be purged."""
    found = []
    for name, reason in table().reasons.items():
        if (match.signals.get(name) or wording.get(name, 0)) < _WORTH_SAYING:
            continue
        if name == "its_person":
            who = envelope.thread_name if envelope.from_me else envelope.contact or envelope.sender
            found.append(f"{'to' if envelope.from_me else reason} {inert(who, 40)}")
        elif words := [word for signal, word in match.words if signal == name][:3]:
            found.append(f"{reason} {', '.join(f'“{inert(word, 24)}”' for word in words)}")
        elif reason not in found:
            found.append(reason)
    return found
