"""The turn path when much is open."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.corpus import build
from benchmarks.turns import over_the_socket, without_an_engine

BAD_DAYS = {
    "2,000 events": {"events": 2000},
    "one thread behind 50 events": {"events": 50, "events_a_thread": 50},
    "100,000 unreviewed": {"unreviewed": 100_000},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name, furnishing in BAD_DAYS.items():
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as folder:
            home, corpus = build(Path(folder), 100_000, options.seed, **furnishing)
            over_the_socket(home, corpus)
            without_an_engine(home)


if __name__ == "__main__":
    main()
