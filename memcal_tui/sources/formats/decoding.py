"""The one place where the bytes of a text file become text."""

import io
from pathlib import Path
from typing import IO, TextIO

from memcal_tui.limits import KIB

_SAMPLE_BYTES = 128 * KIB
# What today's editors and exporters write. With older ones allowed, short samples are misread.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)


def decode(data: bytes) -> str:
    """Without a byte-order mark. Line ends stay as they are."""
    return data.decode(encoding_of(io.BytesIO(data)), "replace")


def open_text(source: Path | IO[bytes]) -> TextIO:
    """Streams a file, or a seekable stream such as a zip member. Every line ends in `\\n`."""
    stream = source.open("rb") if isinstance(source, Path) else source
    return io.TextIOWrapper(stream, encoding_of(stream), "replace")


def encoding_of(stream: IO[bytes]) -> str:
    """Judged from the first stretch that is more than ASCII. The stream is left at its start."""
    while (sample := stream.read(_SAMPLE_BYTES)) and sample.isascii() and b"\0" not in sample:
        pass
    sample += stream.read(4 * KIB)
    stream.seek(0)
    if not sample:
        return "utf-8"
    if b"\0" not in sample:
        # Plain lines say nothing of the encoding, and would drown the few that do.
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    import chardet

    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
