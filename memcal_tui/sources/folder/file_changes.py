"""Reads what is new in one file of a watched folder."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.files.detect import UnknownFormat, detect, file_errors, read_file
from memcal_tui.sources.files.jsonl import LineReader
from memcal_tui.sources.folder.folder_listings import packed, unpacked, without
from memcal_tui.sources.folder.folder_scan import ScannedFile
from memcal_tui.sources.folder.folder_state import FileState, FolderState, Lost
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import one_line

# A file of no known format is a gap only if it could be an export. A photo is not.
_EXPORT_SUFFIXES = (
    *(".txt", ".json", ".html", ".htm", ".csv", ".xml", ".zip", ".gz", ".tgz", ".7z"),
    *(".msg", ".emlx", ".pst", ".olm", ".vcs"),
)
_THREADS_SAVED_MIDWAY = 1000


def read_changes(
    name: str, found: ScannedFile, options: ReadOptions, state: FolderState
) -> Iterator[Batch]:
    """Keeps `state` in step with what has been yielded."""
    read = state.files[name]
    path, before = found.path, read.threads or []
    read.gap = ""
    try:
        with file_errors(path):
            if (kind := detect(path)) == "jsonl":
                yield from _new_lines(path, options, read)
            elif kind == "ics":
                yield from _entries(path, options, read, state)
            elif kind == "mbox":
                yield from _appended_mails(path, options, read)
            elif kind == "maildir":
                yield from _new_mails(name, found, options, read)
            else:
                yield from _whole_file(path, kind, options, read)
    except SourceError as error:
        if not isinstance(error, UnknownFormat) or path.suffix.lower() in _EXPORT_SUFFIXES:
            told = one_line(str(error), 600)
            read.gap = told if path.name in told else one_line(f"{path.name}: {told}", 600)
        if isinstance(error.__cause__, OSError):
            return  # It may be readable next time without having changed.
    except Exception as error:
        # Whatever one strange file does to its reader, the other files must still arrive.
        read.gap = one_line(f"{path.name} is damaged ({error!r}). Export it again.", 600)
    else:
        read.written_at = None if kind == "vcard" else found.written_at
        state.rewritten.update(before, read.threads or ())
    read.signature, read.threads = found.signature, read.threads or []


def _new_lines(path: Path, options: ReadOptions, read: FileState) -> Iterator[Batch]:
    # A cursor of format 1 names no threads, so its file is read again to learn them.
    if read.threads is None or _checksum(path, 0, read.offset, 0) != read.checksum:
        read.offset = read.lines = read.checksum = 0
        read.signature = ""
    is_appended = bool(read.signature and read.offset)
    # A thread that a rewritten file has dropped is only quiet.
    threads, told = set(read.threads or ()), set(read.told)
    reader = LineReader(path, options, read.offset, read.lines)
    for batch in reader.batches(growing=True):
        read.checksum = _checksum(path, read.offset, reader.offset, read.checksum)
        read.offset, read.lines = reader.offset, reader.lines
        for message in batch.messages:
            message.current = is_appended
            threads.add(message.thread)
        if len(threads) <= _THREADS_SAVED_MIDWAY:
            read.threads = sorted(threads)
        read.threads = read.threads or []
        yield _told_once(batch, told)
    read.threads, read.told = sorted(threads), sorted(told)


def _appended_mails(path: Path, options: ReadOptions, read: FileState) -> Iterator[Batch]:
    from memcal_tui.sources.mail import mbox

    path = mbox.file_of(path)
    if _checksum(path, 0, read.offset, 0) != read.checksum:
        read.offset = read.lines = read.checksum = 0
    # Mail that has been filed elsewhere is still answered here.
    threads, told = set(read.threads or ()), set(read.told)
    place, checksum = mbox.MailStart(read.offset, read.lines), read.checksum
    for batch, last in mbox.read_from(path, options, place):
        since, so_far = (place.offset, checksum) if last.offset >= place.offset else (0, 0)
        place, checksum = last, _checksum(path, since, last.offset, so_far)
        threads.update(message.thread for message in batch.messages)
        yield _told_once(batch, told)
    (read.offset, read.lines), read.checksum = place, checksum
    read.threads, read.told = sorted(threads), sorted(told)


def _new_mails(
    name: str, found: ScannedFile, options: ReadOptions, read: FileState
) -> Iterator[Batch]:
    from memcal_tui.sources.mail import maildir

    listed, told = found.listings, set(read.told)
    if error := next(filter(None, (listing.error for listing in listed.values())), None):
        raise error
    before, files = read.mails or {}, []
    read.mails, read.threads = {}, []
    for folder in maildir.mail_folders(found.path, listed):
        listing = listed[folder]
        if (known := before.get(ascii(folder), b"")) != listing.marks:
            marks = unpacked(known)
            fresh = [mail for mail, file in listing.files.items() if file.mark not in marks]
            mails = list(maildir.mail_files(found.path, folder, fresh))
            files += mails
            # Drafts and the like count as read.
            known = without(listing.marks, {listing.files[mail.name].mark for mail in mails})
        read.mails[ascii(folder)] = known
    for batch, opened in maildir.read_mails(found.path, files, options):
        for folder in {file.folder for file in opened}:
            listing = listed[folder]
            added = (listing.files[file.name].mark for file in opened if file.folder == folder)
            done = read.mails[ascii(folder)] + packed(added)
            # In the listing's own order, a later pass sees at once that nothing is new.
            read.mails[ascii(folder)] = listing.marks if len(done) == len(listing.marks) else done
        batch.maildir_threads = [(name, message.thread) for message in batch.messages]
        yield _told_once(batch, told)
    read.told = sorted(told)


def _whole_file(path: Path, kind: str, options: ReadOptions, read: FileState) -> Iterator[Batch]:
    threads, told = set[str](), set(read.told)
    for batch in read_file(path, options, kind):
        threads.update(message.thread for message in batch.messages)
        yield _told_once(batch, told)
    # One saved mail is not meant to be written again.
    read.threads, read.told = [] if kind == "eml" else sorted(threads), sorted(told)


def _told_once(batch: Batch, told: set[int]) -> Batch:
    """What could not be read is news the first time, not each time its file is read."""
    notices = {_text_checksum(notice) for notice in batch.set_aside}
    if notices and notices <= told:
        batch.unreadable = []
    told |= notices
    return batch


def _entries(
    path: Path, options: ReadOptions, read: FileState, state: FolderState
) -> Iterator[Batch]:
    from memcal_tui.sources.calendar.ics import readings

    entries: dict[str, int] = {}
    identities: dict[str, str] = {}
    unreadable: dict[str, str] = {}
    published = True
    for name, reading in readings(path, options):
        if read.uids and name == one_line(path.name):
            reading.check_replaces(read.uids, "remove the file")
            reading.keep_uids(read.identities)
        for batch in reading.batches(f"{name}: ", read.unreadable):
            for message in batch.messages:
                entries[message.id] = checksum = _text_checksum(message.text)
                message.current = read.entries.get(message.id, checksum) != checksum
            yield batch
        entries |= dict.fromkeys(reading.uids - entries.keys(), 0)
        identities |= reading.identities
        unreadable |= reading.unreadable
        # One invite.ics saved over another says nothing about the first.
        published &= reading.is_published
    if published:
        for uid in set(read.uids) - entries.keys():
            state.lost[uid] = Lost(read.entries.get(uid, 0), read.written_at or 0)
    read.uids = read.threads = sorted(entries) if published else []
    read.entries, read.identities, read.unreadable = entries, identities, unreadable


def _text_checksum(text: str) -> int:
    """Short, since it outlives a purge: it tells of a change, and cannot confirm a guess."""
    return zlib.crc32(text.encode(errors="replace")) & 0xFFFF


def _checksum(path: Path, start: int, end: int, so_far: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        while part := file.read(min(MIB, end - file.tell())):
            so_far = zlib.crc32(part, so_far)
    return so_far
