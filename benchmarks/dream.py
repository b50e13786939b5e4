"""Dream's own time for a day of messages, with a stand-in model that answers at once."""

import argparse
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.corpus import Corpus, build, deliver
from benchmarks.measure import bare, report, report_amount
from memcal_tui import journal
from memcal_tui.api.owner import dreaming
from memcal_tui.home import Home
from memcal_tui.memory.events.event_write import Write, write
from tests.support.model_server import ModelServer

MESSAGES, THREADS, MOVES = 330, 100, 10


def a_day(home: Home, corpus: Corpus, server: ModelServer, day: int) -> None:
    """Ten plans move, in their own threads. The other 90 threads are the archive's busiest."""
    threads = [f"plans {number}" for number in range(MOVES)] + corpus.threads[: THREADS - MOVES]
    messages = []
    for number in range(MESSAGES):
        text = None
        if number < MOVES:
            place = f"{day * 100 + number} Quince Road"
            text = f"It is now at {place}"
            server.correct(text, f"E{number + 1}", location=place)
        at = home.clock.now() - (MESSAGES - number) / 1000
        messages.append(corpus.message(at, threads[number % THREADS], text))
    deliver(home, messages)


def timed_dream(home: Home) -> tuple[float, dreaming.Run]:
    began = time.perf_counter()
    run = dreaming.dream(home)
    assert not run.error, run.error
    return time.perf_counter() - began, run


def nights(home: Home, corpus: Corpus, server: ModelServer) -> None:
    with home.config_path.open("a") as config:
        config.write(server.config())
    began = time.perf_counter()
    import_module("memcal_tui.dream.llm.anthropic_api")
    report("Loading the anthropic SDK, once", time.perf_counter() - began, bare(), "bare", None)
    journal.catch_up(home)
    for day, name in enumerate(("first", "second"), 1):
        a_day(home, corpus, server, day)
        taken, run = timed_dream(home)
        moved = [made for made in dreaming.changes_of(home, run) if made.kind == "correct"]
        assert run.reviewed >= MESSAGES and len(moved) == MOVES, run
        report(
            f"Dream, {MESSAGES} messages in {THREADS} threads, {name} night",
            taken,
            bare(),
            "bare",
            None,
        )
        report_amount("  its own time", taken, "s", 2)
        report_amount("  calls", run.calls, "calls", 10)
    report("Dream with nothing new", timed_dream(home)[0], bare(), "bare", None)


def after_a_holiday(home: Home, corpus: Corpus, unreviewed: int) -> None:
    deliver(home, (corpus.message(corpus.now - number / 10) for number in range(unreviewed)))
    taken, run = timed_dream(home)
    report(f"Dream to its budget, {unreviewed:,} unreviewed", taken, bare(), "bare", None)
    report_amount("  reviewed", run.reviewed, "messages")


def a_long_log(home: Home, changes: int) -> None:
    for number in range(changes):
        values = {"title": f"Plan {number}", "start": f"2020-01-{number % 28 + 1:02}"}
        write(home, Write(writer="owner", values=values))
    began = time.perf_counter()
    journal.catch_up(home)
    report(f"Journal, {changes:,} new events", time.perf_counter() - began, bare(), "bare", None)
    size = sum(file.stat().st_size for file in home.path.glob("journal/.git/objects/*/*"))
    report_amount("  its objects", size / 1e6, "MB")
    write(home, Write(writer="owner", event=1, values={"location": "Elm Hall"}))
    began = time.perf_counter()
    journal.catch_up(home)
    report("Journal, one more change", time.perf_counter() - began, bare(), "bare", None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--holiday", type=int, default=10_000, help="Unreviewed on the bad day.")
    parser.add_argument("--changes", type=int, default=3_000, help="For the journal.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        home, corpus = build(Path(folder), options.messages, options.seed, unreviewed=0)
        nights(home, corpus, server)
        after_a_holiday(home, corpus, options.holiday)
        a_long_log(home, options.changes)


if __name__ == "__main__":
    main()
