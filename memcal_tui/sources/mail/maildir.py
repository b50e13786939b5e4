"""A Maildir, with the folders inside it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.sources.batches import is_full
from memcal_tui.sources.mail.folders import role_by_name
from memcal_tui.sources.mail.message import READ_BYTES, add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch

_MAIL_FOLDERS = frozenset(("cur", "new"))
_DELIVERED = re.compile(r"(\d{9,10})\.")
_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")


class MailFile(NamedTuple):
    stored_at: float
    folder: str
    name: str
    sent: bool
    discarded: bool


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    walked = os.walk(path, onerror=_fail)
    names = {os.path.relpath(directory, path): names for directory, _, names in walked}
    files = [
        file
        for folder in mail_folders(path, names)
        for file in mail_files(path, folder, names[folder])
    ]
    return (batch for batch, _ in read_mails(path, files, options))


def read_mails(
    root: Path, files: list[MailFile], options: ReadOptions
) -> Iterator[tuple[Batch, list[MailFile]]]:
    """Oldest first. Each batch comes with those of its files that could be opened."""
    batch, opened, size = Batch(), list[MailFile](), 0
    for done, file in enumerate(sorted(files), 1):
        where = os.path.join(file.folder, file.name)
        try:
            with open(os.path.join(root, where), "rb") as mail:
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
            opened.append(file)
            size += len(raw)
        if is_full(batch, size) or done == len(files):
            batch.progress = done, len(files)
            yield batch, opened
            batch, opened, size = Batch(), [], 0


def mail_folders(root: Path, folders: Iterable[str]) -> list[str]:
    """Of the folders under `root`, by their relative paths, those that hold the mail."""
    found = [
        folder
        for folder in folders
        if (parts := folder.split("/"))[-1] in _MAIL_FOLDERS
        and _MAIL_FOLDERS.isdisjoint(parts[:-1])
    ]
    if not found:
        raise SourceError(f"{root} is not a Maildir. Give the folder that holds cur and new.")
    return found


def mail_files(root: Path, folder: str, names: Iterable[str]) -> Iterator[MailFile]:
    """Without drafts."""
    # Folders are nested directories, or one directory with dots in its name.
    levels = [level for level in re.split(r"[./]", os.path.dirname(folder)) if level]
    role = role_by_name([_folder_name(level) for level in levels] or ["INBOX"])
    directory = os.path.join(root, folder)
    for name in names if role != "drafts" else ():
        flags = marked[1] if (marked := _FLAGS.search(name)) else ""
        if not name.startswith(".") and "D" not in flags:
            discarded = role == "discarded" or "T" in flags
            yield MailFile(_stored_at(directory, name), folder, name, role == "sent", discarded)


def _folder_name(level: str) -> str:
    if "&" not in level:
        return level
    # Loading it takes longer than reading a few new mails.
    from imapclient import imap_utf7

    try:
        return str(imap_utf7.decode(level.encode("ascii")))
    except ValueError:
        return level


def _stored_at(directory: str, name: str) -> float:
    delivered = _DELIVERED.match(name)
    return float(delivered[1]) if delivered else os.lstat(os.path.join(directory, name)).st_mtime


def _fail(error: OSError) -> None:
    raise error
