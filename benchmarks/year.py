"""A year of daily use (messages, turns, corrections, dreams, commits), then the turn path."""

import argparse
import random
import statistics
import tempfile
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from benchmarks.corpus import PLANS, Corpus, deliver, furnish
from benchmarks.measure import bare, compile_bytecode, cpu, report, report_amount
from benchmarks.turns import over_the_socket, without_an_engine
from memcal_tui.api import rpc
from memcal_tui.api.owner import dreaming
from memcal_tui.clock import DAY, FixedClock
from memcal_tui.flags import counts
from memcal_tui.home import Home
from tests.support.model_server import ModelServer

_MESSAGES_A_TURN = 8
_SETTLED_DAYS = 100
"""Dream reads 30 days of context and calibrates on 90, so a night's work grows until then."""


def a_day(home: Home, corpus: Corpus, day: int, messages: int) -> None:
    """An assistant adds a plan and moves it, and talks."""
    now, thread = home.clock.now(), f"outing {day}"
    start = datetime.fromtimestamp(now // 60 * 60 + 5 * DAY, UTC)
    said = [
        f"{corpus.random.choice(PLANS)} on {start:%A at %I:%M %p}",
        f"At {day + 1} Elm Road then",
    ]
    chatter = [corpus.message(now - number * 60) for number in range(messages)]
    deliver(home, [*chatter, *(corpus.message(now, thread, text) for text in said)])
    last = home.db.value("SELECT max(id) FROM messages")
    first, second = ([{"message": f"M{last - 1 + n}", "quote": said[n]}] for n in (0, 1))
    plan = {"title": said[0].split()[0], "start": start.isoformat(), "evidence": first}
    event = rpc.call(home, "add", plan)["event"]
    moved = {"event": event, "set": {"location": f"{day + 1} Elm Road"}, "evidence": second}
    rpc.call(home, "correct", moved)
    for number in range(messages // _MESSAGES_A_TURN):
        turn = {"session": f"day {day}", "turn": str(number)}
        rpc.call(home, "prefetch", turn | {"text": corpus.sentence()})
        rpc.call(home, "turn", turn | {"role": "assistant", "text": corpus.sentence() * 5})


def a_night(home: Home) -> None:
    run = dreaming.dream(home)
    assert not run.error and not counts.backlog_size(home.db).messages, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--messages", type=int, default=60, help="A day.")
    parser.add_argument("--dream-every", type=int, default=7, help="In days.")
    options = parser.parse_args()
    compile_bytecode()
    corpus = Corpus(options.seed, 10_000)
    began = datetime.fromtimestamp(corpus.now - (options.days + 2) * DAY, UTC)
    clock = FixedClock(began.isoformat(), "UTC")
    with tempfile.TemporaryDirectory() as folder:
        home, days, nights = Home(Path(folder), clock), {}, {}
        with ModelServer() as server:
            home.config_path.write_text(server.config("openai"))
            for day in range(options.days):
                days[day] = cpu(partial(a_day, home, corpus, day, options.messages))
                if (options.days - 1 - day) % options.dream_every == 0:
                    nights[day] = cpu(partial(a_night, home))
                clock.advance(DAY)
        settled = min(_SETTLED_DAYS, options.days // 3)
        for work, taken in (("a day's use", days), ("a dream", nights)):
            early, late = (
                statistics.median(taken[day] for day in taken if first <= day < first + 30)
                for first in (settled, options.days - 30)
            )
            report(f"{work} in the last month, CPU", late, early, f"after {settled} days", 1.5)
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
