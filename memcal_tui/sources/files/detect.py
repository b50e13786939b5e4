"""Names a file's format, and reads it with that format's module."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB
from memcal_tui.sources.files.decoding import decode_text
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import one_line

IMPORTABLE = (
    "JSON Lines, calendars (.ics), contacts (.vcf), mail (.eml, mbox, Maildir) "
    "and exports from WhatsApp, Slack or Telegram (made as JSON, not HTML)"
)
_HEAD_BYTES = 16 * KIB
_READERS = {
    "slack": "slack.slack_export",
    "telegram": "telegram.telegram_export",
    "whatsapp": "whatsapp.whatsapp_export",
    "ics": "calendar.ics",
    "vcard": "contacts.vcard",
    "mbox": "mail.mbox",
    "eml": "mail.eml",
    "maildir": "mail.maildir",
    "jsonl": "files.jsonl",
}
_EXPORTS = ("slack", "telegram", "whatsapp", "ics")
_OPENINGS = {
    "ics": re.compile(r"BEGIN:(VCALENDAR|VEVENT)", re.IGNORECASE),
    "vcard": re.compile(r"BEGIN:VCARD", re.IGNORECASE),
    "mbox": re.compile(r"From [^\r\n]*[\r\n]+[!-9;-~]+:"),
    # Telegram's export is one object too, but with its messages or chats nested in it.
    "jsonl": re.compile(r'\{(?![^\n]*(?<!\\)"(messages|chats)"\s*:)[^\n]*"(id|thread|text)"\s*:'),
}
_HEADER = re.compile(r"[A-Za-z][\w-]*:")
_MAIL_HEADER = re.compile(
    r"^(from|to|date|subject|message-id|received|return-path|delivered-to|mime-version):",
    re.IGNORECASE | re.MULTILINE,
)
_EXTENSIONS = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".ics", ".ical"), "ics"),
    **dict.fromkeys((".vcf", ".vcard"), "vcard"),
    ".eml": "eml",
    ".mbox": "mbox",
}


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


def read_file(path: Path, options: ReadOptions) -> Iterator[Batch]:
    reader = _reader(detect(path))
    with file_errors(path):
        yield from reader.read(path, options)


def folder_format(path: Path) -> str | None:
    """The format of a folder that is one export in itself."""
    if (path / "cur").is_dir() and (path / "new").is_dir():
        return "maildir"
    if path.suffix == ".mbox" and (path / "mbox").is_file():
        return "mbox"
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


def _file_format(path: Path) -> str | None:
    path.stat()
    if not path.is_file():
        # Readers go over a file more than once, and opening a pipe can wait for ever.
        raise SourceError(f"{_shown(path)} is a pipe or device. Save it to a file and import that.")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = decode_text(head).lstrip()
    for name, opening in _OPENINGS.items():
        if opening.match(text):
            return name
    if _HEADER.match(text) and len({name.lower() for name in _MAIL_HEADER.findall(text)}) > 1:
        return "eml"
    return _export_format(path, head) or _EXTENSIONS.get(path.suffix.lower())


def _export_format(path: Path, head: bytes) -> str | None:
    return next((name for name in _EXPORTS if _reader(name).matches(path, head)), None)


def _reader(name: str) -> ModuleType:
    return import_module(f"memcal_tui.sources.{_READERS[name]}")


def _shown(path: Path) -> str:
    return one_line(str(path), 300)
