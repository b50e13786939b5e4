"""Lists what a watched folder holds, without reading any of it."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.sources.files.detect import file_errors, folder_format
from memcal_tui.sources.folder.folder_listings import Earlier, Listing, listings
from memcal_tui.text import one_line

# Downloads under way, editors' copies and, should the home lie inside, our own database.
_PASSING = ("~", ".part", ".partial", ".crdownload", ".download", ".tmp", ".swp")
_HIDDEN = (".", "memcal-tui.db")


class ScannedFile(NamedTuple):
    path: Path
    """A file, or a folder that is one export."""
    signature: str
    written_at: float
    listings: Mapping[str, Listing] = {}
    """Of a folder, and of those inside it."""


class Scan(NamedTuple):
    identity: tuple[int, int]
    found: dict[str, ScannedFile]
    gaps: list[str]


def scan(root: Path, seen: Scan | None = None, changed: Iterable[Path] = ()) -> Scan:
    """With `seen`, a file inside an export is taken to be as it was, unless it is `changed`."""
    if not os.path.isdir(root):
        raise SourceError(
            f"There is no folder {one_line(str(root))}. Create it, or correct the source's path."
        )
    with file_errors(root):
        status, gaps = root.stat(), list[str]()
        # A name need not be valid UTF-8, and the cursor must be.
        files = _walk(root, gaps, _earlier(seen, changed))
        found = {ascii(str(file.path.relative_to(root))): file for file in files}
    return Scan((status.st_dev, status.st_ino), found, gaps)


def is_ignored(name: str) -> bool:
    return name.startswith(_HIDDEN) or name.endswith(_PASSING)


def _earlier(seen: Scan | None, changed: Iterable[Path]) -> Earlier:
    exports = seen.found.values() if seen else ()
    listed = {old.real_path: old for export in exports for old in export.listings.values()}
    names: dict[str, set[str]] = {}
    for path in changed if listed else ():
        names.setdefault(os.path.realpath(path.parent), set()).add(path.name)
    return Earlier(listed, names)


def _walk(
    folder: Path, gaps: list[str], earlier: Earlier, above: tuple[Path, ...] = ()
) -> Iterator[ScannedFile]:
    if folder.resolve() in above:
        return
    if folder_format(folder):
        yield _found_export(folder, listings(folder, earlier))
        return
    for name in sorted(os.listdir(folder)):
        if is_ignored(name):
            continue
        path = folder / name
        try:
            with file_errors(path):
                status = path.stat()
                if stat.S_ISDIR(status.st_mode):
                    yield from _walk(path, gaps, earlier, (*above, folder.resolve()))
                # A calendar that is empty while it is rewritten must not be taken for removed.
                elif stat.S_ISREG(status.st_mode) and (status.st_size or path.suffix == ".ics"):
                    yield _found(path, status)
        except SourceError as error:
            if os.path.lexists(path):
                gaps.append(str(error))


def _found(path: Path, status: os.stat_result) -> ScannedFile:
    # A copy can keep the size and the time of writing, but never the time of change.
    marks = repr([(status.st_size, status.st_mtime_ns, status.st_ctime_ns)])
    return ScannedFile(path, sha256(marks.encode()).hexdigest()[:16], status.st_mtime)


def _found_export(path: Path, listed: dict[str, Listing]) -> ScannedFile:
    marks = b"".join(listing.marks for listing in listed.values())
    written_at = max(listing.written_at for listing in listed.values()) or path.stat().st_mtime
    return ScannedFile(path, sha256(marks).hexdigest()[:16], written_at, listed)
