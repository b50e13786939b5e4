"""One mail in a file."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.sources.mail import mbox
from memcal_tui.sources.mail.message import READ_BYTES, add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    with path.open("rb") as file:
        if mbox.starts_mailbox(file.peek()):
            yield from mbox.read(path, options)
            return
        raw = _as_sent(file.read(READ_BYTES))
    batch = Batch(progress=(1, 1))
    add_mail(batch, raw, path.name, options)
    if not batch.messages:
        raise SourceError(f"{batch.set_aside[0]}. Save it again from your mail program, as .eml.")
    yield batch


def _as_sent(raw: bytes) -> bytes:
    """Undo what saving from a text editor does."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16", "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    return raw if b"\n" in raw else raw.replace(b"\r", b"\n")
