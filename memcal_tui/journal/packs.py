"""Git objects, gathered in memory and written as one pack.

Dulwich's writer parses every object again to index it, which is most of a long catch-up's time.
It is also slow to find deltas, which here are known from the edit, and keep the journal small.
"""

import struct
import zlib
from hashlib import sha1
from pathlib import Path

from dulwich.file import GitFile
from dulwich.object_format import SHA1
from dulwich.objects import Blob, ShaFile
from dulwich.pack import OFS_DELTA, pack_object_header, write_pack_index_v2

_HEADER = struct.Struct(">4sLL")
_LONGEST_CHAIN = 50
"""Git's own limit on the deltas that a reader must apply to get one object."""
_LONGEST_COPY = 0xFFFF


class NewPack:
    """Object ids are raw, not hexadecimal."""

    def __init__(self) -> None:
        self._body = bytearray()
        self._entries: dict[bytes, tuple[bytes, int, int]] = {}
        self._depths: dict[bytes, int] = {}

    def add(self, kind: type[ShaFile], data: bytes, base: bytes = b"", delta: bytes = b"") -> bytes:
        """Returns its id. If `base` is in this pack, only the `delta` from that is stored."""
        identity = object_id(kind, data)
        if identity in self._entries:
            return identity
        offset = _HEADER.size + len(self._body)
        depth = self._depths.get(base, 0)
        # Git refuses a delta that makes nothing.
        if data and base in self._entries and depth < _LONGEST_CHAIN:
            self._depths[identity], data = depth + 1, delta
            record = pack_object_header(OFS_DELTA, offset - self._entries[base][1], len(data), SHA1)
        else:
            record = pack_object_header(kind.type_num, None, len(data), SHA1)
        # Only files shrink: trees and commits are mostly object ids.
        level = zlib.Z_BEST_SPEED if kind is Blob else zlib.Z_NO_COMPRESSION
        # Zlib's usual tables take longer to clear than these objects take to compress.
        deflater = zlib.compressobj(level, zlib.DEFLATED, wbits=10, memLevel=3)
        record += deflater.compress(data) + deflater.flush()
        self._body += record
        self._entries[identity] = identity, offset, zlib.crc32(record)
        return identity

    def write(self, folder: Path, *, fsync: bool) -> str | None:
        """Returns its name. The index comes last: Git passes over a pack that has none."""
        if not self._entries:
            return None
        content = _HEADER.pack(b"PACK", 2, len(self._entries)) + self._body
        checksum = sha1(content).digest()
        # Named by its bytes, so that a pack that is written again never meets another's index.
        name = f"pack-{checksum.hex()}"
        with GitFile(folder / f"{name}.pack", "wb", mask=0o444, fsync=fsync) as file:
            file.write(content + checksum)
        with GitFile(folder / f"{name}.idx", "wb", mask=0o444, fsync=fsync) as file:
            write_pack_index_v2(file, sorted(self._entries.values()), checksum)
        return name


def object_id(kind: type[ShaFile], data: bytes) -> bytes:
    return sha1(b"%b %d\0%b" % (kind.type_name, len(data), data)).digest()


def splice(base: bytes, start: int, end: int, insert: bytes) -> tuple[bytes, bytes]:
    """`base` with a range replaced by under 128 bytes, and the Git delta that does the same."""
    result = base[:start] + insert + base[end:]
    inserted = bytes([len(insert)]) + insert if insert else b""
    sizes = _varint(len(base)) + _varint(len(result))
    return result, sizes + _copy(0, start) + inserted + _copy(end, len(base))


def _copy(start: int, end: int) -> bytes:
    steps = b""
    for first in range(start, end, _LONGEST_COPY):
        steps += struct.pack("<BLH", 0xBF, first, min(end - first, _LONGEST_COPY))
    return steps


def _varint(size: int) -> bytes:
    return bytes([size]) if size < 0x80 else bytes([size & 0x7F | 0x80]) + _varint(size >> 7)
