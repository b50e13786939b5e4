"""Work on very many unreviewed messages at once: arriving, crossing the cut-off, muting, clearing.

Each figure is the CPU of a whole command, the gate included, in units (see `measure.unit`).
"""

import argparse
import itertools
import json
import random
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.corpus import SOURCE, Corpus, build, write_lines
from benchmarks.measure import cpu, memcal_cpu, report, unit
from memcal_tui.api.steps import after_ingest
from memcal_tui.clock import DAY
from memcal_tui.flags import backlog
from memcal_tui.home import Home
from memcal_tui.memory.items import reviewing
from tests.support import weeks

_FULL_SIZE = 100_000


def lifelike(corpus: Corpus) -> Callable[[], str]:
    """The sample weeks' own texts, which are far denser in plans than real traffic."""
    days = [json.loads(file.read_text())["day"] for file in sorted(weeks.FOLDER.glob("*.json"))]
    texts = itertools.cycle(line["text"] for day in days for line in day)
    # No two are alike, since the gate remembers the texts that it has read.
    return lambda: f"{next(texts)} {corpus.words[corpus.random.randrange(100, 20_000)]}"


def _row(work: str, seconds: float, size: int, most: float | None = None) -> None:
    """The target is for 100,000 messages, and holds pro rata."""
    report(work, seconds, unit(), "unit", most and most * size / _FULL_SIZE)


def _flags(home: Home) -> int:
    assert not home.db.value("SELECT count(*) FROM unscored"), "The gate has not finished."
    return int(home.db.value("SELECT count(*) FROM flags WHERE link = 'strong'"))


def flood(home: Home, corpus: Corpus, size: int, text: Callable[[], str], most: int | None) -> None:
    """Into the thread that the first event rests on, over half a day."""
    times = (corpus.now - DAY / 2 * (1 - number / size) for number in range(size))
    lines = (corpus.message(at, "plans 0", text()) for at in times)
    path, before = write_lines(home.path / "flood.jsonl", lines), _flags(home)
    seconds = memcal_cpu(home.path, "import", "--source", SOURCE, str(path))
    assert _flags(home) == before + size
    kind = "" if most else ", all about plans"
    _row(f"{size:,} into a flagged thread, scored{kind}", seconds, size, most)


def flagged_thread(folder: Path, seed: int, size: int) -> None:
    home, corpus = build(folder / "flagged", 1000, seed)
    with closing(home):
        flood(home, corpus, size, corpus.sentence, 8)
        thread_id = home.db.value("SELECT id FROM threads WHERE name = 'plans 0'")
        thread, flags = f"T{thread_id}", _flags(home)
        _row("muting it", memcal_cpu(home.path, "mute", thread), size)
        assert _flags(home) < flags - size
        _row("unmuting it", memcal_cpu(home.path, "unmute", thread), size, 2.6)
        assert _flags(home) == flags
        message_ids = backlog.in_thread(home.db, thread_id)
        for work, clear in (
            ("skipping half of it", lambda: reviewing.skip(home, message_ids[::2])),
            ("reviewing the rest", lambda: reviewing.review(home, "owner", message_ids[1::2])),
        ):
            _row(work, cpu(clear) + cpu(lambda: after_ingest(home)), size)
        assert not backlog.count_in_thread(home.db, thread_id)
        _row("purging it", memcal_cpu(home.path, "purge", thread, "--yes"), size)
        assert not home.db.value(
            "SELECT 1 FROM messages WHERE thread_id = ? AND text != ''", [thread_id]
        )


def planning_thread(folder: Path, seed: int, size: int) -> None:
    home, corpus = build(folder / "planning", 1000, seed)
    with closing(home):
        flood(home, corpus, size, lifelike(corpus), None)


def cut_off(folder: Path, seed: int, size: int) -> None:
    home, _ = build(folder / "cut-off", size, seed)
    with closing(home):
        before = backlog.size(home.db)
        seconds = memcal_cpu(home.path, "source", "cutoff", SOURCE, "2000-01-01")
        assert _flags(home) and backlog.size(home.db) >= before + size - 10
        _row(f"moving the cut-off back over {size:,}", seconds, size, 3)
        seconds = memcal_cpu(home.path, "source", "cutoff", SOURCE, "now")
        assert not backlog.size(home.db)
        _row("moving it up to now again", seconds, size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=_FULL_SIZE)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}. The unit is {unit():.2f} s.")
    with tempfile.TemporaryDirectory() as scratch:
        flagged_thread(Path(scratch), options.seed, options.messages)
        planning_thread(Path(scratch), options.seed, options.messages // 10)
        cut_off(Path(scratch), options.seed, options.messages)


if __name__ == "__main__":
    main()
