"""Many mails in one file, as Google Takeout, Thunderbird, Apple Mail and mutt write it."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.limits import KIB, MIB
from memcal_tui.sources.batches import is_full
from memcal_tui.sources.mail import sent_time
from memcal_tui.sources.mail.folders import role_by_name
from memcal_tui.sources.mail.headers import read_headers, readable
from memcal_tui.sources.mail.message import READ_BYTES, add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch

_CHUNK = MIB
_LINE = 2 * KIB
# Not every writer escapes "From " in a body, so the rest of the line must look the part too.
_FROM_LINE = (
    rb"From (?:[^\r\n]{0,300}? (?P<date>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +"
    rb"(?:\w{3} +\d\d? +\d\d?:\d\d[^\r\n]{0,30}\d{4}|\d\d? \w{3} \d{4} \d\d:\d\d)[^\r\n]{0,40})"
    rb"\r?\n"
    rb"|(?:-|MAILER-DAEMON|\S{1,200}@\S{1,200}(?: [^\r\n]{0,60})?)? *\r?\n"
    rb"(?=(?i:from|to|date|subject|received|return-path|delivered-to|[a-z]{1,20}-[\w-]{1,60}):))"
)
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*" + _FROM_LINE)
_SEPARATOR = re.compile(rb"\n(?:\xef\xbb\xbf)?" + _FROM_LINE)
_THUNDERBIRD_DELETED = re.compile(r"[0-9a-f]{3}[89a-f]", re.IGNORECASE)


def starts_mailbox(head: bytes) -> bool:
    return _OPENING.match(head) is not None


class MailStart(NamedTuple):
    """The start of a mail, and how many lie before it."""

    offset: int = 0
    mails: int = 0


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    return (batch for batch, _ in read_from(file_of(path), options, MailStart()))


def file_of(path: Path) -> Path:
    """Apple Mail exports a folder that holds the file."""
    return path / "mbox" if path.is_dir() else path


def read_from(
    path: Path, options: ReadOptions, place: MailStart
) -> Iterator[tuple[Batch, MailStart]]:
    """Each batch comes with the place of its last mail, which may yet grow."""
    with path.open("rb") as file:
        descriptor = file.fileno()
        size = os.fstat(descriptor).st_size
        head = os.pread(descriptor, _LINE, place.offset)
        if size <= _LINE and not place.offset and not head.removeprefix(codecs.BOM_UTF8).strip():
            return
        opening = _OPENING.match(head)
        if opening is None and place.offset:
            # The file was rewritten from that mail on.
            yield from read_from(path, options, MailStart())
            return
        if opening is None:
            raise SourceError(
                f"{path.name} is not an mbox: it does not start with a 'From ' line, or an editor"
                " saved it as UTF-16 or with CR line ends. Export it again, or name one mail .eml."
            )
        batch, batch_start = Batch(), place.offset
        later = _separators(descriptor, place.offset + opening.end(), size)
        starts = chain([place.offset], later, [size])
        for position, (start, end) in enumerate(pairwise(starts), place.mails + 1):
            _add(batch, descriptor, start, end, f"{path.name}, mail {position}", options)
            if is_full(batch, end - batch_start) or end == size:
                batch.progress = end, size
                yield batch, MailStart(start, position - 1)
                batch, batch_start = Batch(), end


def _separators(descriptor: int, start: int, size: int) -> Iterator[int]:
    """Where each later mail's From line begins. Only offsets are kept, however large a mail is."""
    for offset in range(start - 1, size, _CHUNK):
        chunk = os.pread(descriptor, min(_CHUNK + _LINE, size - offset), offset)
        for found in _SEPARATOR.finditer(chunk):
            if found.start() < _CHUNK:
                yield offset + found.start() + 1


def _add(
    batch: Batch, descriptor: int, start: int, end: int, where: str, options: ReadOptions
) -> None:
    line = _OPENING.match(os.pread(descriptor, _LINE, start))
    if line is None:
        raise SourceError(f"{where} changed while it was being read. Import it again.")
    start += line.end()
    raw = os.pread(descriptor, min(end - start, READ_BYTES), start)
    raw = raw.replace(b"\n>From ", b"\nFrom ")
    headers = read_headers(raw)
    labels = readable(headers.get("x-gmail-labels", "")).split(",")
    roles = {role_by_name([label.strip()]) for label in labels}
    if "drafts" in roles:
        return
    deleted = _THUNDERBIRD_DELETED.fullmatch(headers.get("x-mozilla-status", ""))
    stored_at = sent_time.instant((line["date"] or b"").decode("latin-1"))
    add_mail(
        batch,
        raw,
        where,
        options,
        stored_at=stored_at,
        sent="sent" in roles,
        discarded="discarded" in roles or bool(deleted),
        headers=headers,
    )
