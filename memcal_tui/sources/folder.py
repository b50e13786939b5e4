"""A folder that other programs drop exports into, or append JSON Lines to."""

import os
import time
import zlib
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.folder_scan import Found, Scan, is_ignored, scan
from memcal_tui.sources.formats.detect import UnknownFormat, detect, file_errors, read_file
from memcal_tui.sources.formats.jsonl import LineReader
from memcal_tui.sources.formats.options import BATCH_MESSAGES, DateOrder, ReadOptions
from memcal_tui.sources.records import Batch, Cursor, Message, withdrawal
from memcal_tui.text import counted, one_line

# A file of no known format is a gap only if it could be an export. A photo is not.
_EXPORT_SUFFIXES = (".txt", ".json", ".zip")
_POLL_SECONDS = 5
_SETTLE_MS, _MOST_SETTLE_MS, _INTERRUPT_MS = 140, 400, 600


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    date_order: DateOrder | None = None
    me: str | list[str] = []


class _Read(msgspec.Struct, omit_defaults=True):
    signature: str = ""
    """Of the file when it was read to its end."""
    gap: str = ""
    offset: int = 0
    lines: int = 0
    checksum: int = 0
    """Of the JSON Lines before `offset`, to tell a grown file from a rewritten one."""
    uids: list[str] = []


class _State(msgspec.Struct):
    files: dict[str, _Read] = {}
    date_order: DateOrder | None = None
    left: list[str] = []
    """UIDs that a calendar file has lost. Only a whole pass tells a deletion from a move."""


class FolderSource(Source):
    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        given = read_settings(settings, _Settings, context.name)
        self._root = Path(os.path.expanduser(given.path))
        if not self._root.is_absolute():
            raise SourceError(f"Give the whole path of the folder '{one_line(given.path)}'.")
        self._date_order = given.date_order
        names = [given.me] if isinstance(given.me, str) else given.me
        self._me = context.me | {name.casefold() for name in names}
        self._seen: Scan | None = None
        self._watcher: Generator[set[tuple[Any, str]], None, None] | None = None

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        state = msgspec.convert(cursor, _State)
        seen, self._seen = self._seen, None
        self._seen = now = scan(self._root)
        if seen is None or seen.identity != now.identity:
            self.close()
        retry = state.date_order != self._date_order
        state.files = {name: read for name, read in state.files.items() if name in now.found}
        # Small files share a batch, as each batch saves the whole cursor.
        held = Batch()
        for name, found in sorted(
            now.found.items(), key=lambda pair: (pair[1].written_at, pair[0])
        ):
            read = state.files.setdefault(name, _Read())
            if read.signature == found.signature and not (retry and read.gap):
                continue
            for batch in self._batches(found, read, state.left):
                held.add(batch)
                if len(held.messages) + len(held.set_aside) >= BATCH_MESSAGES:
                    held.cursor, held.progress = msgspec.to_builtins(state), batch.progress
                    yield held
                    held = Batch()
        if state.left:
            held.messages += _withdrawals(state)
        state.date_order, state.left = self._date_order, []
        if (after := msgspec.to_builtins(state)) != cursor:
            held.cursor = after
        held.gaps = now.gaps + [read.gap for read in state.files.values() if read.gap]
        held.written_at = max((each.written_at for each in now.found.values()), default=None)
        yield held

    def check(self) -> str:
        found = scan(self._root).found
        return (
            f"Would watch {one_line(str(self._root))}, which holds {counted(len(found), 'file')}."
        )

    def wait(self, seconds: float) -> bool:
        from watchfiles import watch

        if self._seen is None:
            return super().wait(seconds)
        deadline = time.monotonic() + seconds
        try:
            if self._watcher is None:
                # It starts at its first step, and then goes on noting changes during a pass.
                self._watcher = watch(
                    self._root,
                    watch_filter=None,
                    debounce=_MOST_SETTLE_MS,
                    step=_SETTLE_MS,
                    rust_timeout=_INTERRUPT_MS,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                )
                if self._stirs() or scan(self._root) != self._seen:
                    return True
            while not self.context.interrupt.is_set() and time.monotonic() < deadline:
                if self._stirs():
                    return True
        except (OSError, RuntimeError, SourceError):
            # The folder is gone, or the system has no watches left: passes take their place.
            self.close()
            return not self.context.interrupt.wait(min(seconds, _POLL_SECONDS))
        return False

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _stirs(self) -> bool:
        assert self._watcher
        changed = [Path(path) for _, path in next(self._watcher)]
        if self._root in changed:
            # A folder made in its place can have the same inode, but not this watch.
            self.close()
            return True
        return not all(is_ignored(path.name) for path in changed)

    def _batches(self, found: Found, read: _Read, left: list[str]) -> Iterator[Batch]:
        """Keeps `read` in step with what has been yielded."""
        clock, path = self.context.clock, found.path
        options = ReadOptions(clock.zone, clock.now(), self._me, self._date_order)
        read.gap = ""
        try:
            with file_errors(path):
                if (kind := detect(path)) == "jsonl":
                    yield from _new_lines(path, options, read)
                elif kind == "ics":
                    yield from _entries(path, options, read, left)
                else:
                    yield from read_file(path, options)
        except SourceError as error:
            if not isinstance(error, UnknownFormat) or path.suffix.lower() in _EXPORT_SUFFIXES:
                told = one_line(str(error), 600)
                read.gap = told if path.name in told else one_line(f"{path.name}: {told}", 600)
            if isinstance(error.__cause__, OSError):
                return  # It may be readable next time without having changed.
        except Exception as error:
            # Whatever one strange file does to its reader, the other files must still arrive.
            read.gap = one_line(f"{path.name} is damaged ({error!r}). Export it again.", 600)
        read.signature = found.signature


def _new_lines(path: Path, options: ReadOptions, read: _Read) -> Iterator[Batch]:
    if _checksum(path, 0, read.offset, 0) != read.checksum:
        read.offset = read.lines = read.checksum = 0
    reader = LineReader(path, options, read.offset, read.lines)
    for batch in reader.batches(growing=True):
        read.checksum = _checksum(path, read.offset, reader.offset, read.checksum)
        read.offset, read.lines = reader.offset, reader.lines
        yield batch


def _entries(path: Path, options: ReadOptions, read: _Read, left: list[str]) -> Iterator[Batch]:
    from memcal_tui.sources.formats.ics import readings

    uids: set[str] = set()
    published = True
    for name, reading in readings(path, options):
        if read.uids and name == one_line(path.name):
            reading.check_replaces(read.uids, "remove the file")
        yield from reading.batches(f"{name}: ")
        uids |= reading.uids
        # One invite.ics saved over another says nothing about the first.
        published &= reading.is_published
    if published:
        left += set(read.uids) - uids
    read.uids = sorted(uids) if published else []


def _withdrawals(state: _State) -> list[Message]:
    held = {uid for read in state.files.values() for uid in read.uids}
    return [withdrawal(uid) for uid in sorted(set(state.left) - held)]


def _checksum(path: Path, start: int, end: int, so_far: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        while part := file.read(min(MIB, end - file.tell())):
            so_far = zlib.crc32(part, so_far)
    return so_far
