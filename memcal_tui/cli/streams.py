"""Makes printing safe for every command: no reader and no encoding can make it fail."""

import codecs
import io
import os
import sys
import unicodedata
from typing import Any

_PLAIN = "memcal-plain"
_LOOKALIKES = dict(zip("—–─·•●◆◇→←↓↑…‘’“”‹›✓✗│┃┇", "---.****><v^.''\"\"''+x|||", strict=True))


class _Output(io.FileIO):
    """Once the reader has gone, as `head` does, the command still finishes its work."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def make_safe() -> None:
    codecs.register_error(_PLAIN, _lookalike)
    if sys.stdout is sys.__stdout__ and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=_PLAIN)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_Output(sys.stdout.fileno(), "w", closefd=False)),
            sys.stdout.encoding,
            _PLAIN,
            line_buffering=sys.stdout.line_buffering or sys.stdout.write_through,
        )
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors=_PLAIN)


def flush_or_drop() -> None:
    """After a failure. Python would try a full disk again at exit, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    """One character for one, so that columns stay in line."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    character = error.object[error.start]
    bare = unicodedata.normalize("NFKD", character)[0]
    return _LOOKALIKES.get(character, bare if bare.isascii() else "?"), error.start + 1
