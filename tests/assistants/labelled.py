"""Puts each labelled sentence through the write path. Run it to see the figures and the misses."""

import tempfile
from collections import Counter
from pathlib import Path

from memcal_tui.errors import Refusal
from tests.support.life import SUNDAY, Life

VALUES = {"start": SUNDAY, "location": "9 Birch Road", "status": "cancelled"}
ELIGIBLE = ("statement", "instruction")
SETS = ("sentences.tsv", "sentences_held_out.tsv")


def outcomes(life, name):
    """Each turn is quoted whole, against the same unchanged plan."""
    event, db = life.plan(), life.home.db
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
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
        yield label in ELIGIBLE, written["outcome"], text


def main():
    for name in SETS:
        with tempfile.TemporaryDirectory() as folder:
            found = list(outcomes(Life(Path(folder)), name))
        print(name)
        for eligible, kind in (
            (True, "statements and instructions"),
            (False, "questions, attributions and hypotheticals"),
        ):
            counts = Counter(outcome for each, outcome, _ in found if each == eligible)
            print(f"  {counts.total()} {kind}: {dict(counts)}")
        for eligible, outcome, text in found:
            if eligible != (outcome == "applied"):
                print(f"    {outcome}: {text}")


if __name__ == "__main__":
    main()
