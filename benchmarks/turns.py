"""What an assistant waits for, over the socket and as whole processes, on a given home."""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.corpus import SOURCE, Corpus, build, deliver, write_lines
from benchmarks.measure import bare, median, percentile, report, report_amount, run_memcal, samples
from memcal_tui.archive import passes
from memcal_tui.home import Home
from tests.support.model_server import ModelServer
from tests.support.servers import eventually
from tests.support.wire import Client, serving

_turns = itertools.count()


def prefetch(client: Client, corpus: Corpus) -> None:
    text = f"where is dinner? {corpus.sentence()}"
    client.call("prefetch", session="benchmark", turn=str(next(_turns)), text=text)


def over_the_socket(home: Home, corpus: Corpus, *, usual: bool = False) -> float:
    """Returns the brief's median."""
    linked = """SELECT 'E' || l.item_id FROM links l JOIN threads t ON t.id = l.thread_id
        WHERE t.name = 'plans 0' ORDER BY l.item_id LIMIT 1"""
    event = home.db.value(linked)
    with serving(home.path), Client(home.path) as client:
        time.sleep(3)
        events = client.call("events")["events"]
        assert any(one["leads"] for one in events) and any(one["clashes"] for one in events)
        assert client.call("loose_ends")["loose_ends"]
        brief = median(lambda: client.call("brief", query=f"dinner {corpus.sentence()}"), 300)
        report("brief, a new query each time", brief, bare(), "bare", 0.1)
        turn = median(lambda: prefetch(client, corpus), 100)
        report("prefetch", turn, bare(), "bare", 0.5)
        if usual:
            report_amount("brief with leads, loose ends and clashes", brief * 1000, "ms", 0.7)
            report_amount("prefetch with them", turn * 1000, "ms", 2)
        firsts, corrections, title = [], [], client.call("event", event=event)["title"]
        for number in range(1, 31):
            place = f"{number} Birch Road"
            moved = f"{title} is at {place} now"
            deliver(home, [corpus.message(time.time(), "plans 0", moved)])
            firsts += samples(lambda: client.call("brief"), 1)
            (message,) = client.call("search", query=f'"{place}"', limit=1)["messages"]
            write = {
                "set": {"location": place},
                "evidence": [{"message": message["id"], "quote": place}],
            }
            began = time.perf_counter()
            corrected = client.call("correct", event=event, **write)
            corrections.append(time.perf_counter() - began)
            assert corrected["outcome"] == "applied", corrected
        rows = {
            "first brief after a new message": statistics.median(firsts),
            "correction": statistics.median(corrections),
            "activity page": median(lambda: client.call("activity"), 50),
            "activity page of an event": median(lambda: client.call("activity", event=event), 50),
            "search for a common word": median(lambda: client.call("search", query="the"), 50),
        }
    for work, seconds in rows.items():
        report(work, seconds, bare(), "bare", 0.5)
    return brief


def without_an_engine(home: Home) -> None:
    passes.succeeded(home, passes.source_id(home, SOURCE, "live"), time.time())
    for arguments in (["brief"], ["ingest", "all", "--due"]):
        seconds = statistics.median(run_memcal(home.path, *arguments)[0] for _ in range(9))
        report(f"memcal {' '.join(arguments)}, no engine", seconds, bare(), "bare", 6)


def during_a_first_collection(home: Home, corpus: Corpus, messages: int = 100_000) -> None:
    """The engine that answers is also the one that collects."""
    config = home.config_path.read_text()
    with tempfile.TemporaryDirectory() as folder, serving(home.path), Client(home.path) as client:
        write_lines(
            Path(folder, "big.jsonl"), Corpus(corpus.random.randrange(10**6), messages).archive()
        )
        home.config_path.write_text(f'{config}[sources.big]\nkind = "folder"\npath = "{folder}"\n')
        state = "SELECT first_done FROM sources WHERE name = 'big'"
        eventually(lambda: home.db.value(state) is not None)
        taken = prefetches_while(lambda: not home.db.value(state), client, corpus)
    home.config_path.write_text(config)
    report("prefetch during a first collection, p99", percentile(taken, 0.99), 0.05, "50 ms", 1)


def during_a_dream(home: Home, corpus: Corpus, messages: int = 5000) -> None:
    """The engine's own dream, made due by setting its time, with a model that answers at once."""
    deliver(home, (corpus.message(time.time() - number) for number in range(messages)))
    config = home.config_path.read_text()
    with ModelServer() as model, serving(home.path, TZ="UTC"), Client(home.path) as client:
        home.db.run("UPDATE sources SET first_began_at = first_began_at - 86400")
        at = f'[dream]\nat = "{time.strftime("%H:%M", time.gmtime())}"\n'
        home.config_path.write_text(config + at + model.config("openai"))
        state = "SELECT state FROM dream_runs ORDER BY id DESC"
        eventually(lambda: home.db.value(state) == "running", 200)
        taken = prefetches_while(lambda: home.db.value(state) == "running", client, corpus)
    home.config_path.write_text(config)
    report("prefetch during a dream, p99", percentile(taken, 0.99), 0.05, "50 ms", 1)


def prefetches_while(busy: Callable[[], object], client: Client, corpus: Corpus) -> list[float]:
    taken = []
    while busy():
        taken += samples(lambda: prefetch(client, corpus), 1)
        time.sleep(0.01)
    return taken


def everything(home: Home, corpus: Corpus) -> float:
    """Returns the brief's median."""
    brief = over_the_socket(home, corpus, usual=True)
    without_an_engine(home)
    during_a_dream(home, corpus)
    during_a_first_collection(home, corpus)
    return brief


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, corpus = build(Path(folder), options.messages, options.seed)
        print(f"bare: {bare() * 1000:.1f} ms")
        everything(home, corpus)


if __name__ == "__main__":
    main()
