"""The one place where the bytes of a text file become text."""

import io
from pathlib import Path
from typing import IO, TextIO

from memcal_tui.limits import KIB

_SAMPLE_BYTES = 64 * KIB
_WIDE_BYTES = 256
"""UTF-16 has a zero byte within this many."""
# What today's editors and exporters write. With older ones allowed, short samples are misread.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)


def decode_text(data: bytes) -> str:
    """Without a byte-order mark. Line ends stay as they are."""
    return data.decode(encoding_of(io.BytesIO(data)), "replace")


def open_text(source: Path | IO[bytes]) -> TextIO:
    """Streams a file, or a seekable stream such as a zip member. Every line ends in `\\n`."""
    stream = source.open("rb") if isinstance(source, Path) else source
    return io.TextIOWrapper(stream, encoding_of(stream), "replace")


def encoding_of(stream: IO[bytes]) -> str:
    """The stream is left at its start."""
    sample = _sample(stream)
    stream.seek(0)
    if _is_utf_8(sample):
        return "utf-8-sig"
    import chardet

    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def _sample(stream: IO[bytes]) -> bytes:
    """The first lines that are more than ASCII, which can come late in a large file."""
    head = stream.read(_SAMPLE_BYTES)
    if b"\0" in head[:_WIDE_BYTES]:
        return head
    stream.seek(0)
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (part := stream.read(_SAMPLE_BYTES)):
        if not (part := part + stream.readline(4 * KIB)).isascii():
            sample += b"".join(line for line in part.splitlines(True) if not line.isascii())
    return sample


def _is_utf_8(data: bytes) -> bool:
    """One damaged byte makes chardet rule UTF-8 out, which would garble the whole file."""
    text = data.decode(errors="ignore")
    damaged = len(data) - len(text.encode())
    sound = len(text) - len(text.encode("ascii", "ignore"))
    # East Asian code pages form some valid sequences by chance, but far fewer than this.
    return sound >= 2 * damaged and b"\0" not in data[:_WIDE_BYTES]
