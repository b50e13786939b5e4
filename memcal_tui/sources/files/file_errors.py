"""Says in plain words why a file cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.text import one_line


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SourceError(
            f"{shown_path(path)} cannot be read: {error.strerror or error}. "
            "Check the path and its permissions."
        ) from error


def shown_path(path: Path) -> str:
    return one_line(str(path), 300)
