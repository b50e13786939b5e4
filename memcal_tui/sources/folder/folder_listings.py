"""Lists the folders of an export that has many files, and asks again only about what changed."""

import os
from array import array
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct


class ListedFile(Struct, frozen=True, gc=False):
    mark: int
    """Stands for its name and status."""
    written_at: float


class Listing(NamedTuple):
    """Of one folder."""

    real_path: str
    status: tuple[int, ...]
    folders: list[str]
    files: dict[str, ListedFile]
    marks: bytes
    """Those of all its files, packed."""
    written_at: float
    error: OSError | None = None


class Earlier(NamedTuple):
    """What an earlier scan listed, and what the system has since reported as changed."""

    listings: Mapping[str, Listing]
    changed: Mapping[str, Collection[str]]
    """Both are by the folder's real path."""


def listings(root: Path, earlier: Earlier) -> dict[str, Listing]:
    """Of the folder and all below it, by relative path. Links to folders are not followed."""
    found, waiting, real_root = {}, [""], os.path.realpath(root)
    while waiting:
        folder = waiting.pop()
        path = os.path.join(real_root, folder) if folder else real_root
        try:
            found[folder] = listing = _listing(path, earlier)
        except OSError as error:
            found[folder] = listing = Listing(path, (), [], {}, b"", 0, error)
        waiting += (os.path.join(folder, name) for name in listing.folders)
    return found


def packed(marks: Iterable[int]) -> bytes:
    return array("Q", sorted(marks)).tobytes()


def unpacked(marks: bytes) -> set[int]:
    return set(array("Q", marks))


def without(marks: bytes, left_out: set[int]) -> bytes:
    return array("Q", [mark for mark in array("Q", marks) if mark not in left_out]).tobytes()


def _listing(path: str, earlier: Earlier) -> Listing:
    before, changed = earlier.listings.get(path), earlier.changed.get(path, ())
    own = os.stat(path)
    status = own.st_ino, own.st_mtime_ns, own.st_ctime_ns
    if before and before.status == status and not changed:
        return before
    known = before.files if before and before.status[:1] == status[:1] else {}
    folders, files = [], {}
    with os.scandir(path) as entries:
        for entry in entries:
            name = entry.name
            if name in known and name not in changed:
                files[name] = known[name]
            elif not entry.is_dir():
                # A mail program may have moved it since the folder was read.
                with suppress(FileNotFoundError):
                    files[name] = _listed(name, entry.stat(follow_symlinks=False))
            elif not entry.is_symlink():
                folders.append(name)
    marks = packed([file.mark for file in files.values()])
    written_at = max([file.written_at for file in files.values()], default=0)
    return Listing(path, status, sorted(folders), files, marks, written_at)


def _listed(name: str, status: os.stat_result) -> ListedFile:
    told = os.fsencode(f"{name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return ListedFile(int.from_bytes(blake2b(told, digest_size=8).digest()), status.st_mtime)
