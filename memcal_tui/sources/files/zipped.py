"""The files of an export, whether it is still zipped or has been unpacked."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB, ZIP_EXPANDED_BYTES, ZIP_RATIO

ZIP_MAGIC = b"PK\x03\x04"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
_ENCRYPTED = 0x1


class Member(Struct, frozen=True):
    name: str
    """Its path within the export, with `/` between the parts."""
    size: int
    open: Callable[[], IO[bytes]]
    packed_size: int | None = None

    @property
    def file_name(self) -> str:
        return self.name.rpartition("/")[2]


@contextmanager
def members(path: Path) -> Iterator[list[Member]]:
    """The files of a zip or folder, or a plain file alone. Nothing is ever extracted."""
    try:
        if path.is_dir():
            files = (file for file in sorted(path.rglob("*")) if file.is_file())
            yield _visible(_on_disk(file, file.relative_to(path).as_posix()) for file in files)
        elif _is_zip(path):
            with zipfile.ZipFile(path) as archive:
                entries = (
                    entry for entry in archive.infolist() if not entry.filename.endswith("/")
                )
                yield _visible(_packed(archive, entry, path) for entry in entries)
        else:
            yield [_on_disk(path, path.name)]
    except _DAMAGE as error:
        raise SourceError(
            f"{path.name} is a damaged or unfinished zip file. Download or export it again."
        ) from error


def holds(path: Path, head: bytes, finds: Callable[[list[Member]], object]) -> bool:
    """Whether it is a zip in which `finds` finds something. A damaged one is refused as that."""
    if not head.startswith(ZIP_MAGIC):
        return False
    with members(path) as files:
        return bool(finds(files))


def check_expansion(path: Path, wanted: Iterable[Member]) -> None:
    """Refuse before reading. The stated sizes bind: `zipfile` never reads beyond them."""
    expanded = packed = 0
    for member in wanted:
        if member.packed_size is not None:
            expanded += member.size
            packed += member.packed_size
    # Entries can overlap, and so claim more packed bytes than the file has.
    packed = min(packed, path.stat().st_size)
    if expanded > min(ZIP_EXPANDED_BYTES, max(packed * ZIP_RATIO, 16 * MIB)):
        raise SourceError(
            f"{path.name} would expand to {expanded // MIB:,} MiB, past the limit of "
            f"{ZIP_EXPANDED_BYTES // MIB:,} MiB or {ZIP_RATIO} times its size. "
            "If you trust it, unpack it yourself and import that."
        )


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(ZIP_MAGIC)) == ZIP_MAGIC


def _visible(found: Iterable[Member]) -> list[Member]:
    """Without the `._name` shadows that macOS adds when it zips a folder."""
    return [member for member in found if not member.file_name.startswith("._")]


def _on_disk(file: Path, name: str) -> Member:
    return Member(name, file.stat().st_size, lambda: file.open("rb"))


def _packed(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: Path) -> Member:
    def opened() -> IO[bytes]:
        if entry.flag_bits & _ENCRYPTED:
            raise SourceError(f"{path.name} needs a password. Unpack it and import that.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # `zipfile` inflates the other methods without a bound on memory.
            raise SourceError(
                f"{path.name} is packed in an unusual way. Unpack it and import that."
            )
        return archive.open(entry)

    return Member(entry.filename.replace("\\", "/"), entry.file_size, opened, entry.compress_size)
