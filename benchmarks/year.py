"""A year of daily use (messages, turns, corrections, dreams, commits), then the turn path."""

import argparse
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.corpus import PLANS, Corpus, deliver, furnish
from benchmarks.measure import bare, report, report_amount
from benchmarks.turns import over_the_socket, without_an_engine
from memcal_tui.api import rpc
from memcal_tui.api.owner import dreaming
from memcal_tui.clock import DAY, FixedClock
from memcal_tui.home import Home
from tests.support.model_server import ModelServer

MESSAGES_A_DAY, TURNS_A_DAY = 150, 20


def a_day(home: Home, corpus: Corpus, day: int) -> None:
    """An assistant adds a plan and moves it, and talks."""
    now, thread = home.clock.now(), f"outing {day}"
    start = datetime.fromtimestamp(now // 60 * 60 + 5 * DAY, UTC)
    said = [
        f"{corpus.random.choice(PLANS)} on {start:%A at %I:%M %p}",
        f"At {day + 1} Elm Road then",
    ]
    chatter = [corpus.message(now - number * 60) for number in range(MESSAGES_A_DAY)]
    deliver(home, [*chatter, *(corpus.message(now, thread, text) for text in said)])
    last = home.db.value("SELECT max(id) FROM messages")
    first, second = ([{"message": f"M{last - 1 + n}", "quote": said[n]}] for n in (0, 1))
    plan = {"title": said[0].split()[0], "start": start.isoformat(), "evidence": first}
    event = rpc.call(home, "add", plan)["event"]
    moved = {"event": event, "set": {"location": f"{day + 1} Elm Road"}, "evidence": second}
    rpc.call(home, "correct", moved)
    for number in range(TURNS_A_DAY):
        turn = {"session": f"day {day}", "turn": str(number)}
        rpc.call(home, "prefetch", turn | {"text": corpus.sentence()})
        rpc.call(home, "turn", turn | {"role": "assistant", "text": corpus.sentence() * 5})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    corpus = Corpus(options.seed, 10_000)
    began = datetime.fromtimestamp(corpus.now - (options.days + 2) * DAY, UTC)
    clock = FixedClock(began.isoformat(), "UTC")
    with tempfile.TemporaryDirectory() as folder:
        home, nights = Home(Path(folder), clock), []
        with ModelServer() as server:
            home.config_path.write_text(server.config("openai"))
            for day in range(options.days):
                a_day(home, corpus, day)
                started = time.perf_counter()
                assert not dreaming.dream(home).error
                nights.append(time.perf_counter() - started)
                clock.advance(DAY)
        report("a dream in the last week", min(nights[-7:]), min(nights[1:8]), "first week", None)
        home.close()
        size = sum(path.stat().st_size for path in home.path.rglob("*") if path.is_file())
        report_amount("the home", size / 1e6, "MB")
        home = Home(home.path)
        furnish(home, corpus)
        print(f"bare: {bare() * 1000:.1f} ms")
        over_the_socket(home, corpus)
        without_an_engine(home)


if __name__ == "__main__":
    main()
