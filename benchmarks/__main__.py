"""Every benchmark, with a new seed each time. The whole run takes about 20 minutes."""

import argparse
import random
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import turns
from benchmarks.corpus import Corpus, furnish
from benchmarks.hook import whole_hook
from benchmarks.imports import import_archive
from benchmarks.measure import bare, compile_bytecode, report
from benchmarks.search import searches
from memcal_tui.home import Home
from tests.support.wire import serving

SIZES = (10_000, 100_000, 1_000_000)


def at_size(size: int, seed: int) -> float:
    """Returns the brief's median."""
    print(f"\n== {size:,} messages", flush=True)
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        corpus = Corpus(seed, size)
        import_archive(home.path, corpus)
        furnish(home, corpus)
        searches(home, corpus)
        with serving(home.path):
            whole_hook(home.path, "hook process, engine running", 41, 2)
        return turns.everything(home, corpus)


def others(seed: int, largest: int) -> dict[str, list[object]]:
    seeded = ["--seed", seed]
    return {
        "bad_days": seeded,
        "year": seeded,
        "latency": [],
        "mail": seeded,
        "calendar": seeded,
        "readers": seeded,
        "backlog": seeded,
        "many_events": seeded,
        "hook": seeded,
        "catch_up": [],
        "commands": seeded,
        "operations": seeded,
        "pages": seeded,
        "gate": [],
        "curation": [],
        "dream": [*seeded, "--messages", largest],
        "app": ["--messages", largest],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--only-sizes", action="store_true", help="Skip the other benchmarks.")
    options = parser.parse_args()
    compile_bytecode()
    print(f"Seed {options.seed}. A bare Python start takes {bare() * 1000:.1f} ms.")
    briefs = [at_size(size, options.seed) for size in options.sizes]
    print()
    report("brief at the largest size", briefs[-1], briefs[0], "the smallest", 1.5)
    if options.only_sizes:
        return
    for name, arguments in others(options.seed, max(options.sizes)).items():
        print(f"\n== {name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
