"""Each page of the app and its common keys, on a usual home and on one ten times as full."""

import argparse
import random
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.app import DATA, MEMCAL, opened
from benchmarks.corpus import lived_in
from benchmarks.measure import report
from memcal_tui.api.owner import dreaming
from memcal_tui.config import editing

KEYS = {"enter": b"\r", "back": b"\x1bOQ"}
"""F2 stands for Esc, which a terminal has to wait out."""
TOURS = {
    "week": "2 j G l h v l v t enter back",
    "search": "3 d i n enter j enter back back",
    "brief": "4",
    "notes": "5 j G g",
    "dream": "6",
    "sources": "7",
    "to do": "8 j x u g",
    "triage": "1 j G g ? back enter j e back i back x u back",
}
_ROUNDS = 2
"""The faster counts: the first also imports the page."""


def toured(scale: int, seed: int) -> dict[str, float]:
    taken: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        home, _ = lived_in(Path(folder), scale, seed)
        dreaming.dream(home)
        with editing(home.config_path) as document:
            document["app"] = {"keys": {"back": "f2"}}
        home.close()
        with opened(MEMCAL, home.path) as terminal:
            terminal.wait_for(DATA)
            terminal.drain(3)
            for page, tour in [*TOURS.items()] * _ROUNDS:
                for step, key in enumerate(tour.split()):
                    seconds, painted = terminal.settled(KEYS.get(key, key.encode()))
                    assert b"Not loaded" not in painted and b"Not done" not in painted, (page, key)
                    taken[f"{page}: {f'{step}. {key}' if step else 'load'}"].append(seconds)
    return {work: min(seconds) for work, seconds in taken.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    seed = parser.parse_args().seed
    print(f"Seed {seed}. From the key to the last paint. First the usual home's time.")
    usual, tenfold = toured(1, seed), toured(10, seed)
    for work, small in usual.items():
        report(f"{work:<42} {small * 1000:>8.1f} ms", tenfold[work], small, "the usual", None)


if __name__ == "__main__":
    main()
