"""Fits the gate's two tables of weights, and writes them.

    uv run --with scipy python -m benchmarks.fit_leads [--chat FILE...]

It learns from the project's weeks and lives, and takes each message of a real chat (REALTALK's
files) as being about no event. The data is small, so each signal's weights are drawn towards
its `guess`: the first for `alone` and `about`, the second for `news`. The `fit` column bounds them:
`up` and `down` fix the sign, and `set` keeps the guess, for signals with too few examples.

`plans`, with the words, is a logistic regression over messages. `alone` and `about` are each a
choice between a message's candidate items and none. `news` is a regression over the pairs that
`about` finds likely. Each step reads the signals that the one before it makes.
"""

import argparse
import csv
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from memcal_tui.gate import text_features, weights, word_weights
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.remarks import Signals
from memcal_tui.gate.scoring import Reader
from memcal_tui.gate.word_weights import Entry
from memcal_tui.language.words import joined_words
from tests.support import real_chat, weeks

SHRINKAGE = 1.0
WORD_SHRINKAGE = 1.7
LEAST_WORD_WEIGHT = 15
LEAST_SCENARIOS, EVERYDAY_SHARE = 5, 0.24
"""A word of fewer scenarios gets no weight. One of this share of them is an everyday word."""
FOLDS = 4
"""Words flatter the messages that they were fitted on, so later steps get them from other folds."""
WORTH = {"life": (1, 1), "week": (0.5, 1), "chat": (0.3, 1.5), "linked chat": (0, 0.15)}
"""Of a message in fitting words, and signals. Real chat has only wrong answers: at full worth it
would teach that no word of a friend's is of a plan."""
CHANGE_COST = 4.0
"""Of missing a change's evidence, or a mention in another thread, in other misses."""
LINK_LEAN = 2.5
"""The odds are then raised by this much, so that the best threshold for links is 0.5."""
LIKELY = 0.3
_BOUNDS = {"up": (0, None), "down": (None, 0), "free": (None, None)}
Rows = list[dict[str, str]]
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


class Sample(NamedTuple):
    kind: str
    week: weeks.Week

    @property
    def day(self) -> dict[int, weeks.Json]:
        return {self.week.messages[message["id"]]: message for message in self.week.scenario["day"]}

    def reader(self) -> Reader:
        catalogue = Catalogue()
        catalogue.catch_up(self.week.home)
        return Reader(self.week.home, catalogue)


class Said(NamedTuple):
    words: list[str]
    signals: Signals
    is_about: bool


class Pair(NamedTuple):
    """One message, weighed for one item."""

    signals: Signals
    is_about: bool
    is_news: bool
    is_evidence: bool
    worth: float
    score: float


def said_in(sample: Sample) -> list[Said]:
    day = sample.day
    return [
        Said(
            joined_words(remark.features.text),
            signals | {"plan_words": 0, "planning": 0},
            bool(day[remark.envelope.message_id]["about"]),
        )
        for remark, signals, _ in sample.reader().read_alone(list(day))
    ]


def pairs_in(sample: Sample, *, alone: bool) -> Iterator[list[Pair]]:
    """By message."""
    week, day = sample.week, sample.day
    evidence: dict[int, set[int]] = {}
    for change in week.scenario.get("after", []):
        if item_id := week.events.get(change.get("event")):
            evidence.setdefault(item_id, set()).update(map(week.messages.get, change["evidence"]))
    if alone:
        read = sample.reader().read_alone(list(day))
        weighed = [(one.envelope.message_id, said, found.values()) for one, said, found in read]
    else:
        scored = sample.reader().candidates(list(day))
        weighed = [(one.message_id, one.wording, one.matches) for one in scored]
    for message_id, wording, matches in weighed:
        about = {week.events[key] for key in day[message_id]["about"]}
        found = []
        for match in matches:
            is_about = match.item_id in about
            # In a week with no answers, every message about an event changes it.
            cited = evidence.get(match.item_id, ()) if "after" in week.scenario else day
            is_news = is_about and message_id <= max(cited, default=0)
            labels = is_about, is_news, is_about and message_id in cited
            found.append(Pair(wording | match.signals, *labels, WORTH[sample.kind][1], match.score))
        if found:
            yield found


def fit_words(rows: Rows, said: list[tuple[str, list[Said]]]) -> None:
    """Sets the `plans` column and the word table. Only words of the project's own data enter it."""
    own = [messages for kind, messages in said if "chat" not in kind]
    spread = Counter(
        entry
        for messages in own
        for entry in set().union(*(word_weights.entries(message.words) for message in messages))
    )
    common = (entry for entry in spread if spread[entry] >= LEAST_SCENARIOS)
    known = sorted(filter(_is_weighed, common), key=str)
    every = [(WORTH[kind][0], message) for kind, messages in said for message in messages]
    of_words = [
        dict.fromkeys(word_weights.entries(message.words), word_weights.damping(message.words))
        for _, message in every
    ]
    of_signals = _matrix([message.signals for _, message in every], _signals(rows))
    loss = _regression(
        sparse.hstack([of_signals, _matrix(of_words, known)]).tocsr(),
        np.array([message.is_about for _, message in every], float),
        np.array([worth for worth, _ in every]),
    )
    shrunk = np.r_[_shrinkage(rows) / 2, np.full(len(known), WORD_SHRINKAGE)]
    best = _minimise(loss, np.zeros(len(shrunk)), shrunk, None)
    best[_signals(rows).index("plan_words")] = 1
    _set_column(rows, "plans", best[: len(rows)])
    table, fitted = word_weights.word_table(), np.rint(100 * best[len(rows) :]).astype(int).tolist()
    table.weights = {
        e: w for e, w in zip(known, fitted, strict=True) if abs(w) >= LEAST_WORD_WEIGHT
    }
    table.everyday = frozenset(
        e for e in spread if isinstance(e, str) and spread[e] >= EVERYDAY_SHARE * len(own)
    )
    text_features.read.cache_clear()


def _is_weighed(entry: Entry) -> bool:
    """Lives use "cancel" as a decoy so often that it would count against a change."""
    return not any(map(text_features.says_changed, [entry] if isinstance(entry, str) else entry))


def fit_choice(rows: Rows, column: str, messages: list[list[Pair]]) -> None:
    pairs = [pair for message in messages for pair in message]
    signals = _matrix([pair.signals for pair in pairs], _signals(rows))
    group = np.repeat(np.arange(len(messages)), [len(message) for message in messages])
    about = np.array([pair.is_about for pair in pairs], float)
    costly = [p.is_evidence or (p.is_about and "its_thread" not in p.signals) for p in pairs]
    cost = np.where(np.bincount(group, costly) > 0, CHANGE_COST, 1.0)
    cost *= [message[0].worth for message in messages]
    wanted = about / np.maximum(np.bincount(group, about), 1)[group]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = signals @ values
        odds = np.exp(np.minimum(logits, 50))
        whole = 1 + np.bincount(group, odds)
        value = cost @ np.log(whole) - (cost[group] * wanted) @ logits
        return value, signals.T @ (cost[group] * (odds / whole[group] - wanted))

    best = _towards_guesses(rows, 0, loss)
    best[_signals(rows).index("base")] += log(LINK_LEAN) * (column == "about")
    _set_column(rows, column, best)


def fit_news(rows: Rows, messages: list[list[Pair]]) -> None:
    pairs = [pair for message in messages for pair in message if pair.score >= LIKELY]
    loss = _regression(
        _matrix([pair.signals for pair in pairs], _signals(rows)),
        np.array([pair.is_news for pair in pairs], float),
        np.array([CHANGE_COST if pair.is_evidence else 1 for pair in pairs]),
    )
    _set_column(rows, "news", _towards_guesses(rows, 1, loss))


def _signals(rows: Rows) -> list[str]:
    return [row["signal"] for row in rows]


def _shrinkage(rows: Rows) -> np.ndarray:
    return SHRINKAGE * np.array([name != "base" for name in _signals(rows)])


def _matrix(found: list[dict], columns: list) -> sparse.csr_matrix:
    places = {name: at for at, name in enumerate(columns)}
    cells = [
        (value, at, places[name])
        for at, strengths in enumerate(found)
        for name, value in strengths.items()
        if name in places
    ]
    values, *where = zip(*cells, strict=True)
    return sparse.csr_matrix((values, where), (len(found), len(columns)), float)


def _regression(inputs: sparse.csr_matrix, labels: np.ndarray, costs: np.ndarray) -> Loss:
    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ values
        value = costs @ (np.logaddexp(0, logits) - labels * logits)
        return value, inputs.T @ (costs * (special.expit(logits) - labels))

    return loss


def _towards_guesses(rows: Rows, which: int, loss: Loss) -> np.ndarray:
    guess = np.array([float(row["guess"].split()[which]) for row in rows])
    bounds = [_BOUNDS.get(row["fit"], (at, at)) for row, at in zip(rows, guess, strict=True)]
    return _minimise(loss, guess, _shrinkage(rows), bounds)


def _minimise(loss: Loss, guess: np.ndarray, shrunk: np.ndarray, bounds: list | None) -> np.ndarray:
    def penalised(values: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(values)
        return value + shrunk @ (values - guess) ** 2, gradient + 2 * shrunk * (values - guess)

    return optimize.minimize(penalised, guess, jac=True, method="L-BFGS-B", bounds=bounds).x


def _set_column(rows: Rows, column: str, values: np.ndarray) -> None:
    """The gate in this process uses it from now on."""
    for row, value in zip(rows, values, strict=True):
        row[column] = f"{round(value, 1) + 0:.1f}"
        getattr(weights.table(), column)[row["signal"]] = float(row[column])


def fitted(samples: list[Sample]) -> Rows:
    with weights.FILE.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, skipinitialspace=True))
    said = [(sample.kind, said_in(sample) if WORTH[sample.kind][0] else []) for sample in samples]

    def unseen_pairs(*, alone: bool) -> list[list[Pair]]:
        found: list[list[Pair]] = []
        for fold in range(FOLDS):
            fit_words(rows, [one for at, one in enumerate(said) if at % FOLDS != fold])
            for sample in samples[fold::FOLDS]:
                found += pairs_in(sample, alone=alone)
        return found

    fit_choice(rows, "alone", unseen_pairs(alone=True))
    fit_choice(rows, "about", unseen_pairs(alone=False))
    fit_news(rows, unseen_pairs(alone=False))
    fit_words(rows, said)
    return rows


def write_tables(rows: Rows) -> None:
    """The signals with their columns aligned, and the words by weight."""
    lines = [
        f"{row['signal'] + ',':<17}{','.join(f'{row[name]:>5}' for name in weights.COLUMNS)}, "
        f"{row['guess'] + ',':<10}{row['fit'] + ',':<6}"
        f'{row["reason"] + ",":<30}"{row["meaning"]}"\n'
        for row in [{name: name for name in rows[0]}, *rows]
    ]
    weights.FILE.write_text("".join(lines), "utf-8")
    table = word_weights.word_table()
    words = sorted(
        (-table.weights.get(entry, 0), entry if isinstance(entry, str) else " ".join(entry))
        for entry in table.weights.keys() | table.everyday
    )
    lines = [f"{text},{-weight},{'yes' * (text in table.everyday)}\n" for weight, text in words]
    word_weights.FILE.write_text("".join(["words,weight,everyday\n", *lines]), "utf-8")


def load_samples(chats: list[Path], scratch: Path) -> list[Sample]:
    scenarios = [
        *(("life", file) for file in sorted(weeks.LIVES.glob("*.json"))),
        *(("week", file) for file in sorted(weeks.FOLDER.rglob("*.json"))),
        *(
            (kind, week)
            for kind in ("chat", "linked chat")
            for file in chats
            for week in real_chat.scenarios(file, linked=kind != "chat")
        ),
    ]
    return [
        Sample(kind, weeks.load(scenario, scratch / str(at)))
        for at, (kind, scenario) in enumerate(scenarios)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chat", nargs="+", type=Path, default=[])
    with tempfile.TemporaryDirectory() as scratch:
        write_tables(fitted(load_samples(parser.parse_args().chat, Path(scratch))))


if __name__ == "__main__":
    main()
