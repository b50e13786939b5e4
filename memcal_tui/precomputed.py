"""Keeps word tables and compiled patterns in the home, as Python keeps bytecode.

Making them is a third of a short command's time. The file holds only what follows from the
program's own text, never a message. If it is missing, damaged or outdated, they are made again.
"""

import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from stat import S_ISDIR
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Pure = TypeVar("Pure", bound=Callable[..., Any])

FILE_NAME = "precomputed"
INPUTS = ("language", "gate", "text.py", "precomputed.py")
"""Whatever a `@precomputed` function reads. A change to any of it discards the file."""
_MOST_ENTRIES = 5000


class _Store:
    def __init__(self, path: str) -> None:
        self._path, self._stamp, self.has_grown = path, _stamp(), False
        self.entries: dict[object, bytes] = {}
        with suppress(OSError), open(path, "rb") as file:
            check, content = file.read(4), file.read()
            if check == self._check(content):
                self.entries = marshal.loads(content)

    def _check(self, content: bytes) -> bytes:
        return crc32(content, self._stamp).to_bytes(4)

    def save(self) -> None:
        """In place, so that a kill leaves no stray file. A torn one fails its check."""
        content = marshal.dumps(dict(self.entries) if len(self.entries) <= _MOST_ENTRIES else {})
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
        with suppress(OSError), open(os.open(self._path, flags, 0o600), "wb") as file:
            file.write(self._check(content) + content)


_path: str | None = None
_store: _Store | None = None


@contextmanager
def kept_in(home: str) -> Iterator[None]:
    """Around a whole command. Outside it, everything is made afresh in each process."""
    global _path, _store
    _path = os.path.join(home, FILE_NAME)
    try:
        yield
    finally:
        # Also after `SystemExit`, by which the parser ends every command.
        store, _path, _store = _store, None, None
        if store and store.has_grown:
            store.save()


def precomputed(function: "Pure") -> "Pure":
    """`functools.cache`, across processes. It takes names, and gives plain containers."""
    name = f"{function.__module__}.{function.__qualname__}"

    @cache
    @wraps(function)
    def recalled(*arguments: object, **named: object) -> object:
        global _store
        if (path := _path) is None:
            return function(*arguments, **named)
        store = _store = _store or _Store(path)
        key = name, arguments, *named.items()
        if (stored := store.entries.get(key)) is not None:
            return marshal.loads(stored)
        value = function(*arguments, **named)
        store.entries[key], store.has_grown = marshal.dumps(value), True
        return value

    return recalled  # type: ignore[return-value]


def fixed_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile`, for a pattern that holds nothing of the owner's."""
    if _path and (program := _program(source, int(flags))):
        return _assembled(source, program)
    return re.compile(source, flags)


@precomputed
def _program(source: str, flags: int) -> "tuple[Any, ...] | None":
    """`re` has no public way to save its work, so this is used only if it gives the same."""
    expected = re.compile(source, flags)
    with suppress(Exception):
        parser, compiler = sys.modules["re._parser"], sys.modules["re._compiler"]
        code = [*map(int, compiler._code(parser.parse(source, flags), flags))]
        names = {number: name for name, number in expected.groupindex.items()}
        by_number = tuple(map(names.get, range(expected.groups + 1)))
        program = expected.flags, code, expected.groups, dict(expected.groupindex), by_number
        if _assembled(source, program) == expected:
            return program
    return None


def _assembled(source: str, program: "tuple[Any, ...]") -> re.Pattern[str]:
    pattern: re.Pattern[str] = sys.modules["_sre"].compile(source, *program)
    return pattern


def _stamp() -> int:
    package = os.path.dirname(__file__)
    waiting, files = [os.path.join(package, name) for name in INPUTS], []
    for path in waiting:
        with suppress(OSError):
            status = os.stat(path)
            if S_ISDIR(status.st_mode):
                waiting += [f"{path}/{name}" for name in os.listdir(path) if name != "__pycache__"]
            else:
                files.append(f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ino}")
    return crc32(os.fsencode("\n".join([sys.version, *sorted(files)])))
