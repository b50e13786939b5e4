"""Fits the table by which suggested changes are ranked, and writes it.

    uv run --with scipy python -m benchmarks.fit_suggestions

Each plan with leads is one choice among times, statuses and no change, and one among places. It
learns from the project's weeks and from `parent`, `student` and the lives whose names begin with
a to n. The others are left for `benchmarks.triage`. The data is small, so each weight is drawn
towards its `guess` and keeps that sign.
"""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, special

from memcal_tui.api.views import leads_view
from memcal_tui.api.views.review_case import read_case
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.suggestions import odds, read_change
from memcal_tui.language.places import distinctive_terms
from memcal_tui.plans.model import to_instant
from tests.support import weeks

_PULL = 1.5
"""Towards the guesses."""
Choice = list[tuple[odds.Signs, bool]]
"""Each option's signs, and whether it is right."""


def choices(week: weeks.Week) -> Iterator[Choice]:
    home, scenario, zone = week.home, week.scenario, week.home.clock.zone
    if "after" not in scenario:
        return
    after = {week.events[c["event"]]: c for c in scenario["after"] if c.get("event")}
    texts = {message["id"]: message["text"] for message in scenario["day"]}
    for event_id in leads_view.by_likeliest_item(home.db):
        case = read_case(home, Subject(event_id))
        around = leads_view.talk_around(home, case.event, case.leads, leads_view.to_decide(home))
        if (options := read_change.options_in(home, case.event, around)) is None:
            continue
        change = after.get(event_id, {"set": {}, "evidence": []})
        wanted = change["set"]
        start = wanted.get("start") and to_instant(wanted["start"], zone)
        status = wanted.get("status") if wanted.get("status") in ("cancelled", "declined") else None
        yield [
            (
                option.signs,
                values.get("status") == status
                and (
                    status or (values.get("start") and to_instant(values["start"], zone)) == start
                ),
            )
            for option in options.readings
            for values in [option.offer.values]
        ]
        # A label may word a place more fully than any message does.
        name = distinctive_terms((wanted.get("location") or "").partition(",")[0])
        said = distinctive_terms(" ".join(texts.get(key, "") for key in change["evidence"]))
        terms = (name & said or name) - {"house", "place"}
        yield [
            (
                option.signs,
                bool(terms) and terms <= distinctive_terms(place) if place else not terms,
            )
            for option in options.places
            for place in [option.offer.values.get("location")]
        ]


def fitted(made: list[Choice], guesses: dict[str, float]) -> dict[str, float]:
    made = [choice for choice in made if any(right for _, right in choice)]
    tables = [
        (
            np.array([[signs.get(name, 0) for name in guesses] for signs, _ in choice], float),
            np.array([bool(right) for _, right in choice]),
        )
        for choice in made
    ]
    guess = np.array(list(guesses.values()))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = _PULL / 2 * np.sum((weights - guess) ** 2), _PULL * (weights - guess)
        for signs, right in tables:
            scores = signs @ weights
            total += special.logsumexp(scores) - special.logsumexp(scores[right])
            slope += special.softmax(scores) @ signs - special.softmax(scores[right]) @ signs[right]
        return total, slope

    bounds = [(0 if one > 0 else None, 0 if one < 0 else None) for one in guess]
    found = optimize.minimize(loss, guess, jac=True, bounds=bounds, method="L-BFGS-B")
    return dict(zip(guesses, found.x, strict=True))


def write_table(made: list[Choice]) -> None:
    with odds.FILE.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, skipinitialspace=True))
    weights = fitted(made, {row["sign"]: float(row["guess"]) for row in rows})
    written = [f"{'sign,':<25}weight, guess, meaning\n"] + [
        f"{row['sign'] + ',':<25}{round(weights[row['sign']], 1) + 0:>6}, {row['guess']:>5}, "
        f'"{row["meaning"]}"\n'
        for row in rows
    ]
    odds.FILE.write_text("".join(written), "utf-8")


def _is_for_fitting(life: Path) -> bool:
    return life.stem < "o" or life.stem in ("parent", "student")


def main() -> None:
    made: list[Choice] = []
    for file in sorted(
        [*weeks.FOLDER.rglob("*.json"), *filter(_is_for_fitting, weeks.LIVES.glob("*.json"))]
    ):
        with tempfile.TemporaryDirectory() as folder:
            week = weeks.load(file, Path(folder))
            made += choices(week)
            week.home.close()
    write_table(made)
    print(f"Fitted on {len(made) // 2} plans with leads")


if __name__ == "__main__":
    main()
