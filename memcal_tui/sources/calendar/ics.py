"""An iCalendar file, or a zip of them as Google Calendar exports."""

from collections.abc import Iterator
from pathlib import Path

from memcal_tui.sources.calendar.calendar_reader import CalendarReader
from memcal_tui.sources.files.content_lines import check_size
from memcal_tui.sources.files.zipped import Member, check_expansion, holds, members
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import one_line


def matches(path: Path, head: bytes) -> bool:
    # Of a zip with other things in it, such as a whole Takeout, the rest would go unread unseen.
    return holds(path, head, lambda files: files and all(map(_is_calendar, files)))


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    for name, reading in readings(path, options):
        yield from reading.batches(f"{name}: ")


def readings(path: Path, options: ReadOptions) -> Iterator[tuple[str, CalendarReader]]:
    with members(path) as files:
        check_expansion(path, files)
        for file in files:
            check_size(file.size)
            name = one_line(file.file_name)
            with file.open() as stream:
                reading = CalendarReader(stream.read(), options, name)
            yield name, reading


def _is_calendar(file: Member) -> bool:
    return file.name.lower().endswith(".ics")
