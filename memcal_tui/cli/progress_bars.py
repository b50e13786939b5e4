"""A progress bar on stderr, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memcal_tui.text import one_line

Report = Callable[[str, float | None], None]


@contextmanager
def progress_bars() -> Iterator[Report]:
    """Yields a function that takes a bar's label and its share done, if known."""
    if not sys.stderr.isatty():
        yield lambda label, share: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def report(label: str, share: float | None) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(one_line(label, 40), total=None)
            bars.update(tasks[label], completed=share, total=None if share is None else 1)

        yield report
