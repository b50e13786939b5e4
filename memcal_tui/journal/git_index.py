"""Git's index, version 2, with its entries left as bytes.

Dulwich decodes them all, which takes 2 kB and 10 microseconds an item to commit one change.
"""

import os
import struct
from hashlib import sha1
from pathlib import Path

from dulwich.file import GitFile

FILE_MODE = 0o100644
_HEADER = struct.Struct(">4sLL")
_ENTRY = struct.Struct(">10L20sH")
_VERSION = 2
_SPLIT = b"link"
"""The extension which says that most entries are in another file."""


class GitIndex:
    """One that is missing, or that Git was told to write in another form, starts empty."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.entries: dict[bytes, bytes] = {}
        """By file name."""
        if path.exists():
            self._read(path.read_bytes())
        self.started_empty = not self.entries

    def _read(self, data: bytes) -> None:
        mark, version, count = _HEADER.unpack_from(data)
        if mark != b"DIRC" or data[-20:] not in (sha1(data[:-20]).digest(), bytes(20)):
            raise ValueError(f"{self._path} is damaged")
        start = _HEADER.size
        for _ in range(count if version == _VERSION else 0):
            name_at = start + _ENTRY.size
            name = data[name_at : data.index(0, name_at)]
            self.entries[name] = data[start:name_at]
            start = name_at + len(name) + len(_padding(name))
        if _SPLIT in data[start:-20]:
            self.entries = {}

    def add(self, name: bytes, blob_id: bytes, file: os.stat_result) -> None:
        times = *divmod(file.st_ctime_ns, 10**9), *divmod(file.st_mtime_ns, 10**9)
        facts = *times, file.st_dev, file.st_ino, FILE_MODE, file.st_uid, file.st_gid, file.st_size
        self.entries[name] = _ENTRY.pack(*(fact & 0xFFFFFFFF for fact in facts), blob_id, len(name))

    def write(self) -> None:
        data = bytearray(_HEADER.pack(b"DIRC", _VERSION, len(self.entries)))
        for name in sorted(self.entries):
            data += self.entries[name] + name + _padding(name)
        with GitFile(self._path, "wb") as file:
            file.write(data)
            file.write(sha1(data).digest())


def _padding(name: bytes) -> bytes:
    return bytes(8 - (_ENTRY.size + len(name)) % 8)
