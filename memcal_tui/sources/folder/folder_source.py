"""A folder that other programs drop exports into, or append JSON Lines to."""

import os
import time
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.batches import is_full
from memcal_tui.sources.folder.file_changes import read_changes
from memcal_tui.sources.folder.folder_scan import Scan, is_ignored, scan
from memcal_tui.sources.folder.folder_state import FileState, FolderState
from memcal_tui.sources.read_options import DateOrder, ReadOptions
from memcal_tui.sources.records import Batch, Cursor, withdrawal
from memcal_tui.text import counted, one_line

_POLL_SECONDS = 5
_MOST_SAVES = 50
"""The cursor grows with the files, so a folder of very many is saved in larger batches."""
_SETTLE_MS, _MOST_SETTLE_MS, _INTERRUPT_MS = 140, 400, 600


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    date_order: DateOrder | None = None
    me: str | list[str] = []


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
        self._changed: set[Path] = set()
        self._is_prompted = False
        """The watch called for the coming pass. Any other pass looks at every file afresh."""
        self._watcher: Generator[set[tuple[Any, str]], None, None] | None = None

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        state = msgspec.convert(cursor, FolderState)
        state.relisting |= not cursor
        seen, self._seen = self._seen, None
        changed, self._changed = self._changed, set()
        is_prompted, self._is_prompted = self._is_prompted, False
        self._seen = now = scan(self._root, seen if is_prompted else None, changed)
        if seen is None or seen.identity != now.identity:
            self.close()
        retry = state.date_order != self._date_order
        for name in state.files.keys() - now.found.keys():
            state.rewritten.update(state.files.pop(name).threads or ())
        clock = self.context.clock
        options = ReadOptions(clock.zone, clock.now(), self._me, self._date_order)
        # Small files share a batch, as each batch saves the whole cursor.
        held, reread = Batch(), set[str]()
        for name, found in sorted(
            now.found.items(), key=lambda pair: (pair[1].written_at, pair[0])
        ):
            read = state.files.setdefault(name, FileState())
            is_unchanged = read.signature == found.signature and read.threads is not None
            if is_unchanged and not (retry and read.gap):
                continue
            reread.add(name)
            for batch in read_changes(name, found, options, state):
                held.add(batch)
                done, total = batch.progress or (0, 0)
                is_due = is_full(held) or done < total
                if is_due and len(held.messages) >= len(now.found) // _MOST_SAVES:
                    held.cursor, held.progress = state.saved(), batch.progress
                    yield held
                    held = Batch()
        held.messages += map(withdrawal, state.deleted_uids(reread))
        held.gaps = now.gaps + [read.gap for read in state.files.values() if read.gap]
        held.threads_written_at = state.threads_written_at()
        held.written_at = max(
            filter(None, (f.written_at for f in state.files.values())), default=None
        )
        if state.relisting and not held.gaps:
            held.all_uids = [uid for read in state.files.values() for uid in read.entries]
            state.relisting = False
        state.date_order, state.lost, state.rewritten = self._date_order, {}, set()
        if (after := state.saved()) != cursor:
            held.cursor, held.maildirs_written_at = after, state.maildirs_written_at()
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
                # What changed before it started was not reported.
                if self._stirs() or scan(self._root) != self._seen:
                    return True
            while not self.context.interrupt.is_set() and time.monotonic() < deadline:
                if self._stirs():
                    self._is_prompted = self._watcher is not None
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
        self._changed.update(changed)
        if self._root in changed:
            # A folder made in its place can have the same inode, but not this watch.
            self.close()
            return True
        return not all(is_ignored(path.name) for path in changed)
