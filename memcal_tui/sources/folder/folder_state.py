"""A watched folder's cursor: what was read of each file."""

import msgspec

from memcal_tui.sources.read_options import DateOrder
from memcal_tui.sources.records import Cursor


class FileState(msgspec.Struct, omit_defaults=True):
    signature: str = ""
    """Of the file when it was read to its end."""
    gap: str = ""
    written_at: float | None = None
    """Of the last form that could be read."""
    threads: list[str] | None = None
    """Those that it is an export of. None until it has been read."""
    told: list[int] = []
    """Checksums of the notices of what was set aside."""
    offset: int = 0
    lines: int = 0
    """Before `offset`. In an mbox, the mails."""
    checksum: int = 0
    """Of the bytes before `offset`, to tell a grown file from a rewritten one."""
    uids: list[str] = []
    """A calendar's entries. An invitation has none."""
    entries: dict[str, int] = {}
    """Each UID to a checksum of its text."""
    identities: dict[str, str] = {}
    unreadable: dict[str, str] = {}
    mails: dict[str, bytes] | None = None
    """For each folder of a Maildir, the packed marks of the files that have been read."""


class Lost(msgspec.Struct, array_like=True):
    """An entry as its file last held it."""

    checksum: int
    written_at: float


class FolderState(msgspec.Struct):
    files: dict[str, FileState] = {}
    date_order: DateOrder | None = None
    lost: dict[str, Lost] = {}
    """UIDs that a calendar file has lost. Only a whole pass tells a deletion from a move."""
    rewritten: set[str] = set()
    """Threads whose files changed or went in this pass."""
    relisting: bool = False
    """It began with no cursor, and has yet to read every file."""

    def saved(self) -> Cursor:
        cursor: Cursor = msgspec.to_builtins(self)
        return cursor

    def maildirs_written_at(self) -> dict[str, float]:
        return {
            name: read.written_at
            for name, read in self.files.items()
            if read.mails is not None and read.written_at
        }

    def deleted_uids(self, reread: set[str]) -> list[str]:
        """An entry that another file took over has moved. An old copy of it proves nothing."""
        deleted = set(self.lost)
        for name, read in self.files.items() if deleted else ():
            for uid in deleted.intersection(read.uids):
                lost = self.lost[uid]
                is_later = (read.written_at or 0) >= lost.written_at
                if name in reread or (is_later and read.entries.get(uid) == lost.checksum):
                    deleted.remove(uid)
        return sorted(deleted)

    def threads_written_at(self) -> dict[str, float | None]:
        """For each rewritten thread, its newest file's time. A deleted entry flags by itself."""
        newest: dict[str, float | None] = dict.fromkeys(self.rewritten.difference(self.lost))
        for read in self.files.values() if self.rewritten else ():
            for thread in self.rewritten.intersection(read.threads or ()):
                newest[thread] = max(newest.get(thread) or 0, read.written_at or 0) or None
        return newest
