"""Puts each labelled sentence through the write path. Run it to see the figures and the misses."""

import tempfile
from pathlib import Path

from memcal_tui.errors import Refusal
from tests.support.folders import DATA
from tests.support.life import SUNDAY, Life

VALUES = {"start": SUNDAY, "location": "9 Birch Road", "status": "cancelled"}
ASSERTED = ("statement", "instruction")
NOT_ASSERTED = ("question", "attribution")
SUPPOSED = ("hypothetical",)
SETS = ("first.tsv", "second.tsv")
"""Model-written and model-labelled. The rules were tuned on both."""


def outcomes(life, name):
    """Each turn is quoted whole, against the same unchanged plan."""
    event, db = life.plan(), life.home.db
    lines = (DATA / "turns" / name).read_text("utf-8").splitlines()
    for label, field, text in (line.split("\t") for line in lines if not line.startswith("#")):
        with db.writing():
            db.run("SAVEPOINT sentence")
            message = life.call("prefetch", session="s", turn="1", text=text)["message"]
            evidence = [{"message": message, "quote": text}]
            try:
                written = life.call(
                    "correct", event=event, set={field: VALUES[field]}, evidence=evidence
                )
            except Refusal:
                written = {"outcome": "refused"}
            db.run("ROLLBACK TO sentence")
        yield label, written["outcome"], text


def applied(found, kind):
    """How many sentences of a kind were applied, and how many there are."""
    results = [outcome for label, outcome, _ in found if label in kind]
    return results.count("applied"), len(results)


def main():
    for name in SETS:
        with tempfile.TemporaryDirectory() as folder:
            found = list(outcomes(Life(Path(folder)), name))
        print(name)
        for kind in (ASSERTED, NOT_ASSERTED, SUPPOSED):
            print("  {} of {} applied:".format(*applied(found, kind)), ", ".join(kind))
        for label, outcome, text in found:
            if (label in ASSERTED) != (outcome == "applied"):
                print(f"    {label}, {outcome}: {text}")


if __name__ == "__main__":
    main()
