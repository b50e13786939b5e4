"""Collects from the command line, and words the result."""

import sys
import threading

from memcal_tui.cli.progress import Report, progress_bars
from memcal_tui.home import Home
from memcal_tui.ingest.arrivals import Tally
from memcal_tui.service.collect import Collector
from memcal_tui.service.failures import describe
from memcal_tui.text import counted, one_line


def collect_now(home: Home, names: list[str]) -> None:
    """All at once, so that none waits for another. Exits non-zero if any failed."""
    outcomes: dict[str, Tally | str] = {}

    def collect(name: str, report: Report) -> None:
        collector = Collector(home, home.config.sources[name])
        try:
            report(name, None)
            outcomes[name] = collector.collect(lambda _, share: report(name, share))
        except Exception as error:
            outcomes[name] = describe(error, home.path)
        finally:
            collector.close()
            home.release()

    with progress_bars() as report:
        threads = [threading.Thread(target=collect, args=[n, report], daemon=True) for n in names]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    for name in names:
        outcome = outcomes[name]
        if isinstance(outcome, str):
            print(f"{one_line(name)}: {outcome}", file=sys.stderr)
        else:
            print_tally(name, outcome)
    if any(isinstance(outcome, str) for outcome in outcomes.values()):
        sys.exit(1)


def print_tally(label: str, tally: Tally) -> None:
    parts = [
        f"{tally.new:,} new" + (f" ({tally.history:,} filed as history)" if tally.history else "")
    ]
    others = {
        "edited or deleted": tally.revised,
        "already archived": tally.known,
        "excluded": tally.excluded,
        "set aside": tally.set_aside,
    }
    parts += [f"{number:,} {what}" for what, number in others.items() if number]
    if tally.contacts:
        parts = [counted(tally.contacts, "contact"), *parts[not tally.new :]]
    print(f"{one_line(label)}: {', '.join(parts)}.", flush=True)
    for problem in tally.problems:
        print(f"  Set aside: {problem}", file=sys.stderr)
    if rest := tally.set_aside - len(tally.problems):
        print(f"  And {rest:,} more.", file=sys.stderr)
