"""Searches of every kind with every filter, as the operation answers them, in CPU time."""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks.corpus import SOURCE, Corpus, deliver
from benchmarks.measure import cpu, report_amount
from memcal_tui.api.assistant import reads
from memcal_tui.home import Home


def queries(corpus: Corpus) -> dict[str, str]:
    words = corpus.words
    return {
        "no words": "",
        "the commonest word": "the",
        "a common word": words[100],
        "a rare word": words[20_000],
        "an absent word": "xylophone",
        "another form of a common word": "dinners",
        "the start of a common word": "tomorr",
        "the start of many words": words[60][:3],
        "two common words": "dinner tomorrow",
        "a common and a rare word": f"the {words[9000]}",
        "five words": f"can we {words[70]} {words[200]} tonight",
        "a phrase": '"see you"',
        "a phone number": "(415) 555-0134",
        "a flight": "LH 441",
        "an emoji": "🎉",
        "absent punctuation": ":)",
    }


def filters(home: Home, corpus: Corpus) -> dict[str, dict[str, str]]:
    sizes = home.db.column("SELECT thread_id FROM messages GROUP BY 1 ORDER BY count(*)")
    days = [str(home.clock.today() - timedelta(back)) for back in (337, 201, 200, 23)]
    chosen = {
        "no filter": {},
        "source": {"source": SOURCE},
        "largest thread": {"thread": f"T{sizes[-1]}"},
        "small thread": {"thread": f"T{sizes[len(sizes) // 4]}"},
        "sender": {"sender": corpus.people[0]},
        "one day": {"from": days[1], "to": days[2]},
        "ten months": {"from": days[0], "to": days[3]},
        "long ago": {"to": days[0]},
    }
    every = chosen["source"] | chosen["largest thread"] | chosen["sender"] | chosen["ten months"]
    return chosen | {"all filters": every}


def timings(home: Home, corpus: Corpus) -> Iterator[tuple[float, str, str]]:
    for narrowed, parameters in filters(home, corpus).items():
        for kind, query in queries(corpus).items():
            given = {"query": query, **parameters}
            taken = (cpu(partial(reads.search, home, given)) for _ in range(5))
            yield statistics.median(taken) * 1000, kind, narrowed


def searches(home: Home, corpus: Corpus) -> None:
    """Reports each kind of query under its slowest filter."""
    taken = sorted(timings(home, corpus))
    for kind, (ms, narrowed) in {kind: (ms, narrowed) for ms, kind, narrowed in taken}.items():
        report_amount(f"search: {kind} ({narrowed})", ms, "ms", 10)
    report_amount(f"search: median of {len(taken)}", taken[len(taken) // 2][0], "ms", 10)
    report_amount("search: over 10 ms", sum(ms > 10 for ms, *_ in taken), "searches", 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    corpus = Corpus(options.seed, options.messages)
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        deliver(home, corpus.archive())
        searches(home, corpus)


if __name__ == "__main__":
    main()
