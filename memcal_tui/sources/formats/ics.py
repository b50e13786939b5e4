"""iCalendar files."""

from collections.abc import Iterator
from pathlib import Path

from memcal_tui.sources.calendar.entries import read_calendar
from memcal_tui.sources.formats.components import load
from memcal_tui.sources.formats.options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import one_line


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    name = one_line(path.name)
    reading = read_calendar(load(path), options, name)
    yield from reading.batches([f"{name}: {problem}" for problem in reading.problems])
