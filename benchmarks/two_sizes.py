"""Times the same work on a usual home and on one ten times as full."""

import argparse
import random
import re
import statistics
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.corpus import Corpus, lived_in
from benchmarks.measure import bare, compile_bytecode, report
from memcal_tui.home import Home

Timings = dict[str, list[float]]
_STEADY, _LINEAR = 3, 12


def compare(description: str | None, timed: Callable[[Home, Corpus], Timings], lists: str) -> None:
    """Work whose name matches `lists` may grow with the home. The rest must hardly grow at all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    seed = parser.parse_args().seed
    compile_bytecode()
    print(f"Seed {seed}. Bare: {bare() * 1000:.1f} ms. Times: the usual home, then ten times it.")

    def at(scale: int) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            home, corpus = lived_in(Path(folder, "home"), scale, seed)
            with closing(home):
                taken = timed(home, corpus)
        return {work: statistics.median_low(seconds) for work, seconds in taken.items()}

    usual, tenfold = at(1), at(10)
    for work, seconds in usual.items():
        most = _LINEAR if re.search(lists, work) else _STEADY
        report(f"{work:<42} {seconds * 1000:>8.1f} ms", tenfold[work], seconds, "the usual", most)
