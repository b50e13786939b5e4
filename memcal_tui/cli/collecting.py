"""Collects and imports from the command line, and words the result."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memcal_tui.api.failures import describe
from memcal_tui.cli.progress_bars import Report, progress_bars
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.sources.read_options import DateOrder
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.api.collector import IngestTally


def import_now(
    files: Sequence[Path],
    source: str | None = None,
    me: Sequence[str] = (),
    date_order: DateOrder | None = None,
) -> None:
    from memcal_tui.api.owner import importing
    from memcal_tui.cli import owner_question

    home = Home()
    with progress_bars() as report:
        results = importing.import_files(
            home,
            files,
            source,
            me,
            date_order,
            lambda path, share: report(path.name, share),
        )
    for result in results:
        if result.tally.new or not result.error:
            into = f" → {result.source}" if result.source else ""
            print_tally(f"{result.path.name}{into}", result.tally)
        if result.error:
            named = "" if result.path.name in result.error else f"{result.path.name}: "
            print(f"memcal: {one_line(named + result.error, 2000)}", file=sys.stderr)
    if any(result.error for result in results):
        sys.exit(1)
    owner_question.ask_if_unknown(home)


def ingest_now(name: str) -> None:
    from memcal_tui.api.owner.source_admin import configured
    from memcal_tui.cli import owner_question

    home = Home()
    if name != "all" and configured(home, name).paused:
        raise Refusal(f"{name} is paused. Run 'memcal source resume {name}' first.")
    sources = home.config.sources.values()
    if names := [one.name for one in sources if name in ("all", one.name) and not one.paused]:
        collect_now(home, names)
        owner_question.ask_if_unknown(home)
    else:
        print("There is no source to collect. Add one with 'memcal source add'.")


def collect_now(home: Home, names: list[str]) -> None:
    """All at once, so that none waits for another. Exits non-zero if any failed."""
    from memcal_tui.api.collector import Collector

    outcomes: dict[str, IngestTally | str] = {}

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
        threads = [
            threading.Thread(target=collect, args=[name, report], daemon=True) for name in names
        ]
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


def print_tally(label: str, tally: "IngestTally") -> None:
    parts = [
        f"{tally.new:,} new" + (f" ({tally.history:,} filed as history)" if tally.history else "")
    ]
    others = {
        "edited or deleted": tally.revised,
        "already archived": tally.known,
        "excluded": tally.excluded,
        "expired": tally.expired,
        "set aside": tally.set_aside,
    }
    parts += [f"{count:,} {what}" for what, count in others.items() if count]
    if tally.contacts:
        parts = [counted(tally.contacts, "contact"), *parts[not tally.new :]]
    print(f"{one_line(label)}: {', '.join(parts)}.", flush=True)
    for problem in tally.problems:
        print(f"  Set aside: {problem}", file=sys.stderr)
    if rest := tally.set_aside - len(tally.problems):
        print(f"  And {rest:,} more.", file=sys.stderr)
