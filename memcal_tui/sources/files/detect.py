"""Names a file's format, and reads it with that format's module."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB
from memcal_tui.sources.file_formats import FORMATS, IMPORTABLE
from memcal_tui.sources.files.decoding import decode_text
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import one_line

_HEAD_BYTES = 16 * KIB


class UnknownFormat(SourceError):
    """The file can be opened, but is of no kind that can be imported."""


def detect(path: Path) -> str:
    """The format's name: by content first, by extension second."""
    with file_errors(path):
        found = folder_format(path) if path.is_dir() else _file_format(path)
    if found is None:
        packed = path.is_dir() or path.suffix.lower() == ".zip"
        remedy = "Name the files inside it, unpacked." if packed else ""
        raise UnknownFormat(
            f"{_shown(path)} is of no known format. Import {IMPORTABLE}. {remedy}".rstrip()
        )
    return found


def read_file(path: Path, options: ReadOptions, kind: str | None = None) -> Iterator[Batch]:
    """`kind` is what `detect` has said, if it was asked."""
    reader = FORMATS[kind or detect(path)].reader()
    with file_errors(path):
        yield from reader.read(path, options)


def folder_format(path: Path) -> str | None:
    """The format of a folder that is one export in itself."""
    for name, form in FORMATS.items():
        if form.folder and form.folder(path):
            return name
    return _export_format(path, b"")


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SourceError(
            f"{_shown(path)} cannot be read: {error.strerror or error}. "
            "Check the path and its permissions."
        ) from error


def _shown(path: Path) -> str:
    return one_line(str(path), 300)


def _file_format(path: Path) -> str | None:
    path.stat()
    if not path.is_file():
        # Readers go over a file more than once, and opening a pipe can wait for ever.
        raise SourceError(f"{_shown(path)} is a pipe or device. Save it to a file and import that.")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = decode_text(head).lstrip()
    for name, form in FORMATS.items():
        if form.opening and form.opening(text):
            return name
    by_extension = (
        name for name, form in FORMATS.items() if path.suffix.lower() in form.extensions
    )
    return _export_format(path, head) or next(by_extension, None)


def _export_format(path: Path, head: bytes) -> str | None:
    for name, form in FORMATS.items():
        if form.has_matches and form.reader().matches(path, head):
            return name
    return None
