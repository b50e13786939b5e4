"""How much of a change one catch-up shows, on invented lives, and how long one takes."""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks import corpus
from benchmarks.measure import bare, report
from memcal_tui.api import rpc
from tests.support import weeks

UNREVIEWED = 10_000


def evidence_shown(file: Path) -> Counter[str]:
    """Counts the changes whose every message of evidence is in the first page."""
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        week = weeks.load(file, Path(folder))
        day = {message["id"] for message in week.scenario["day"]}
        for change in week.scenario["after"]:
            if change["event"] is None:
                continue
            needed = {f"M{week.messages[key]}" for key in change["evidence"] if key in day}
            own = [f"E{week.events[change['event']]}"]
            tally["changes"] += 1
            for name, events, size in (
                ("its own event, 3,000 characters", own, 3000),
                ("all flagged events, 3,000 characters", None, 3000),
                ("all flagged events, 6,000 characters", None, 6000),
            ):
                read = rpc.call(week.home, "catch_up", {"events": events, "max_chars": size})
                tally[name] += needed <= set(read["shown"])
        week.home.close()
    return tally


def speed(folder: Path) -> None:
    home, made = corpus.build(folder, 1000, seed=7, events_a_thread=5)
    with closing(home):
        thread = "plans 0"
        linked = home.db.column(
            """SELECT 'E' || l.item_id FROM links l JOIN threads t ON t.id = l.thread_id
            WHERE t.name = ?""",
            [thread],
        )
        # The weeks' own texts are dense in plans, so there are many leads.
        days = (json.loads(file.read_text())["day"] for file in sorted(weeks.FOLDER.glob("*.json")))
        texts = itertools.cycle([line["text"] for day in days for line in day])
        first = time.time() - UNREVIEWED
        corpus.deliver(
            home, (made.message(first + n, thread, next(texts)) for n in range(UNREVIEWED))
        )
        for name, events in (("one event", linked[:1]), ("all flagged events", None)):
            taken = []
            for _ in range(31):
                began = time.process_time()
                rpc.call(home, "catch_up", {"events": events})
                taken.append(time.process_time() - began)
            work = f"catch_up, {name}, {UNREVIEWED:,} unreviewed, CPU"
            report(work, statistics.median(taken), bare(), "bare", 0.25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lives", type=Path, nargs="*", help="Folders of lives. None: the speed.")
    folders = parser.parse_args().lives
    for folder in folders:
        total = sum(map(evidence_shown, sorted(folder.glob("*.json"))), Counter[str]())
        changes = total.pop("changes")
        for name, count in total.items():
            print(
                f"{folder.name}: {name:<40} {count:>3} of {changes} {100 * count / changes:4.0f} %"
            )
    if not folders:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch))


if __name__ == "__main__":
    main()
