"""Fits the gate's table of weights, and writes it.

    uv run --with scipy python -m benchmarks.fit_leads [--chat FILE...] [--leave-one-out]

It learns from the project's weeks and lives, and takes each message of a real chat (REALTALK's
files) as being about no event. The data is small, so each pair of weights is drawn towards
its `guess`. The `fit` column bounds them: `up` and `down` fix the sign, and `set` keeps the guess,
for signals that the data has too few examples of.

`about` is a choice between a message's candidate items and none. `news` is a logistic regression
over the pairs that `about` finds likely. The signals of a conversation rest on the scores of its
earlier messages, so the fit is repeated.

`--leave-one-out` writes nothing. It measures each life with weights fitted without it.
"""

import argparse
import csv
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from benchmarks.leads import report
from memcal_tui.gate import weights
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.remarks import Signals
from memcal_tui.gate.scoring import Reader
from tests.support import real_chat, weeks
from tests.support.gate_quality import quality

ROUNDS = 4
SHRINKAGE = 2.0
CHAT_WEIGHT = 0.7
"""Real chat has only wrong answers. At full weight it would teach that no friend ever cancels."""
LINKED_CHAT_WEIGHT = 0.2
"""The same chat again, with the events resting on it."""
CHANGE_WEIGHT = 8.0
"""What a missed change or a missed link costs, in false alarms."""
NEWS_WEIGHT = 10.0
LIKELY = 0.3
_BOUNDS = {"up": (0, None), "down": (None, 0), "free": (None, None)}


class Pair(NamedTuple):
    """One message, weighed for one item."""

    signals: Signals
    is_about: bool
    is_news: bool
    is_evidence: bool
    weight: float
    score: float


def pairs_by_message(week: weeks.Week) -> Iterator[list[Pair]]:
    day = {week.messages[message["id"]]: message for message in week.scenario["day"]}
    evidence: dict[int, set[int]] = {}
    for change in week.scenario.get("after", []):
        if item_id := week.events.get(change.get("event")):
            evidence.setdefault(item_id, set()).update(map(week.messages.get, change["evidence"]))
    weight = 1 if any(message["about"] for message in day.values()) else CHAT_WEIGHT
    catalogue = Catalogue()
    catalogue.catch_up(week.home)
    if weight != 1 and week.thread(week.scenario["day"][0]["id"]) in catalogue.by_thread:
        weight = LINKED_CHAT_WEIGHT
    for scored in Reader(week.home, catalogue).candidates(list(day)):
        about = {week.events[key] for key in day[scored.message_id]["about"]}
        found = []
        for match in scored.matches:
            is_about = match.item_id in about
            # In a week with no answers, every message about an event changes it.
            cited = evidence.get(match.item_id, ()) if "after" in week.scenario else day
            is_news = is_about and scored.message_id <= max(cited, default=0)
            is_evidence = is_about and scored.message_id in cited
            found.append(
                Pair(
                    scored.wording | match.signals,
                    is_about,
                    is_news,
                    is_evidence,
                    weight,
                    match.score,
                )
            )
        if found:
            yield found


def fit(rows: list[dict[str, str]], messages: list[list[Pair]]) -> None:
    pairs = [pair for message in messages for pair in message]
    signals = np.array([[pair.signals.get(row["signal"], 0) for row in rows] for pair in pairs])
    group = np.repeat(np.arange(len(messages)), [len(message) for message in messages])
    about, news, evidence = (np.array([pair[at] for pair in pairs], float) for at in (1, 2, 3))
    elsewhere = about * np.array(["its_thread" not in pair.signals for pair in pairs])
    cost = np.where(np.bincount(group, evidence + elsewhere) > 0, CHANGE_WEIGHT, 1.0)
    cost *= [message[0].weight for message in messages]
    likely = np.array([pair.score >= LIKELY for pair in pairs])
    wanted = about / np.maximum(np.bincount(group, about), 1)[group]

    def choice_loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = signals @ values
        odds = np.exp(np.minimum(logits, 50))
        whole = 1 + np.bincount(group, odds)
        loss = cost @ np.log(whole) - (cost[group] * wanted) @ logits
        return loss, signals.T @ (cost[group] * (odds / whole[group] - wanted))

    def news_loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits, costs = signals @ values, likely * np.where(evidence, NEWS_WEIGHT, 1)
        loss = costs @ (np.logaddexp(0, logits) - news * logits)
        return loss, signals.T @ (costs * (special.expit(logits) - news))

    _minimise(rows, "about", choice_loss)
    _minimise(rows, "news", news_loss)


def _minimise(
    rows: list[dict[str, str]],
    column: str,
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
) -> None:
    shrunk = SHRINKAGE * np.array([row["signal"] != "base" for row in rows])
    guess = np.array([float(row["guess"].split()[column == "news"]) for row in rows])
    bounds = [_BOUNDS.get(row["fit"], (at, at)) for row, at in zip(rows, guess, strict=True)]

    def penalised(values: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(values)
        return value + shrunk @ (values - guess) ** 2, gradient + 2 * shrunk * (values - guess)

    best = optimize.minimize(penalised, guess, jac=True, bounds=bounds).x
    for row, value in zip(rows, best, strict=True):
        row[column] = f"{round(value, 1) + 0:.1f}"
        getattr(weights.table(), column)[row["signal"]] = float(row[column])


def read_table() -> list[dict[str, str]]:
    with weights.FILE.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, skipinitialspace=True))


def write_table(rows: list[dict[str, str]]) -> None:
    """With its columns aligned."""
    lines = [
        f"{row['signal'] + ',':<16}{row['about']:>5},{row['news']:>5}, "
        f"{row['guess'] + ',':<10}{row['fit'] + ',':<6}"
        f'{row["reason"] + ",":<30}"{row["meaning"]}"\n'
        for row in [{name: name for name in rows[0]}, *rows]
    ]
    weights.FILE.write_text("".join(lines), "utf-8")


def fitted(homes: list[weeks.Week]) -> list[dict[str, str]]:
    """The table's rows. The gate in this process uses them from now on."""
    rows = read_table()
    for row in rows:
        weights.table().about[row["signal"]] = float(row["guess"].split()[0])
    for _ in range(ROUNDS):
        fit(rows, [message for week in homes for message in pairs_by_message(week)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chat", nargs="+", type=Path, default=[])
    parser.add_argument("--leave-one-out", action="store_true")
    given = parser.parse_args()
    lives = sorted(weeks.LIVES.glob("*.json"))
    scenarios = [
        *lives,
        *sorted(weeks.FOLDER.rglob("*.json")),
        *(
            week
            for file in given.chat
            for linked in (False, True)
            for week in real_chat.scenarios(file, linked=linked)
        ),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        homes = [weeks.load(file, Path(scratch, str(at))) for at, file in enumerate(scenarios)]
        if not given.leave_one_out:
            write_table(fitted(homes))
            return
        total: Counter[str] = Counter()
        for at, life in enumerate(lives):
            fitted(homes[:at] + homes[at + 1 :])
            total += quality([life])
        report("Each life, left out of the fit", total)


if __name__ == "__main__":
    main()
