"""A Maildir, with the folders inside it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from imapclient import imap_utf7

from memcal_tui.errors import SourceError
from memcal_tui.sources.batches import is_full
from memcal_tui.sources.mail.folders import role_by_name
from memcal_tui.sources.mail.message import READ_BYTES, add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch

_DELIVERED = re.compile(r"(\d{9,10})\.")
_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")


class _File(NamedTuple):
    stored_at: float
    folder: str
    name: str
    sent: bool
    discarded: bool


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    files = sorted(_files(path))
    batch, size = Batch(), 0
    for done, file in enumerate(files, 1):
        where = os.path.join(file.folder, file.name)
        try:
            with open(path / where, "rb") as mail:
                raw = mail.read(min(os.fstat(mail.fileno()).st_size, READ_BYTES))
        except OSError as error:
            batch.set_aside.append(f"{where}: {error.strerror}")
        else:
            add_mail(
                batch,
                raw,
                where,
                options,
                stored_at=file.stored_at,
                sent=file.sent,
                discarded=file.discarded,
            )
            size += len(raw)
        if is_full(batch, size) or done == len(files):
            batch.progress = done, len(files)
            yield batch
            batch, size = Batch(), 0


def _files(root: Path) -> Iterator[_File]:
    found = False
    for directory, children, names in os.walk(root, onerror=_fail):
        folder = Path(directory).relative_to(root)
        if folder.name not in ("cur", "new"):
            continue
        found = True
        children.clear()
        # Folders are nested directories, or one directory with dots in its name.
        levels = [level for level in re.split(r"[./]", str(folder.parent)) if level]
        role = role_by_name([_folder_name(level) for level in levels] or ["INBOX"])
        for name in names if role != "drafts" else ():
            flags = marked[1] if (marked := _FLAGS.search(name)) else ""
            if not name.startswith(".") and "D" not in flags:
                discarded = role == "discarded" or "T" in flags
                stored_at = _stored_at(directory, name)
                yield _File(stored_at, str(folder), name, role == "sent", discarded)
    if not found:
        raise SourceError(f"{root} is not a Maildir. Give the folder that holds cur and new.")


def _folder_name(level: str) -> str:
    try:
        return str(imap_utf7.decode(level.encode("ascii")))
    except ValueError:
        return level


def _stored_at(directory: str, name: str) -> float:
    delivered = _DELIVERED.match(name)
    return float(delivered[1]) if delivered else os.lstat(os.path.join(directory, name)).st_mtime


def _fail(error: OSError) -> None:
    raise error
