"""Timing and reporting. Every figure is a ratio to a baseline taken in the same run."""

import compileall
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from tests.support.folders import ROOT
from tests.support.wire import MEMCAL, environment


def samples(work: Callable[[], object], runs: int) -> list[float]:
    """Elapsed seconds of each run, sorted."""
    taken = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return sorted(taken)


def median(work: Callable[[], object], runs: int) -> float:
    return statistics.median(samples(work, runs))


def percentile(taken: Sequence[float], share: float) -> float:
    return sorted(taken)[min(int(len(taken) * share), len(taken) - 1)]


def compile_bytecode() -> None:
    """As in normal use, where only the first start compiles anything."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(ROOT / "memcal_tui", quiet=1)


@cache
def bare() -> float:
    """Seconds for a Python process that imports only `socket` and `json`."""
    command = [sys.executable, "-c", "import socket, json"]
    return median(lambda: subprocess.run(command, check=True), 21)


def cpu(work: Callable[[], object]) -> float:
    """CPU seconds of one call, in this process and in any children that it waits for."""

    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    began = used()
    work()
    return used() - began


def memcal_cpu(home: Path, *arguments: str) -> float:
    """CPU seconds of one whole command."""
    command = [MEMCAL, *arguments]
    env = environment(home)
    return cpu(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env))


@cache
def unit() -> float:
    """CPU seconds for `memcal import` of 100,000 plain messages, old enough to be history."""
    # Imported here so that timing a small process does not load the whole product.
    from benchmarks.corpus import Corpus, write_lines

    corpus = Corpus(random.randrange(10**6), 100_000)
    corpus.now -= 60 * 86_400
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        lines = write_lines(Path(folder, "history.jsonl"), corpus.archive())
        memcal_cpu(home, "brief")
        return memcal_cpu(home, "import", str(lines))


def report(work: str, value: float, baseline: float, against: str, most: float | None) -> None:
    """One row: seconds taken, their ratio to the baseline's, and the verdict on the target."""
    ratio = value / baseline
    row = f"{work:<58} {value * 1000:>10.2f} ms {ratio:>7.2f} x {against}"
    print(row + _verdict(ratio, most), flush=True)


def report_amount(work: str, value: float, unit: str, most: float | None = None) -> None:
    """One row for a target that is an amount, such as memory."""
    print(f"{work:<58} {value:>10.2f} {unit}{_verdict(value, most)}", flush=True)


def _verdict(value: float, most: float | None) -> str:
    return "" if most is None else f"  [target {most:g}: {'met' if value <= most else 'MISSED'}]"


def run_memcal(home: Path, *arguments: str) -> tuple[float, float]:
    """Elapsed seconds and peak megabytes of one whole command."""
    # Started by a small process: a child's peak begins at its parent's size.
    launcher = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, MEMCAL, *arguments]
    seconds, peak = subprocess.check_output(command, env=environment(home)).split()
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
