"""One pass over an account: recent mail oldest first, then history newest first."""

import heapq
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime

import msgspec
from imapclient.exceptions import IMAPClientError

from memcal_tui.clock import DAY
from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB
from memcal_tui.sources.mail.folders import Folder
from memcal_tui.sources.mail.imap_watch import Watch
from memcal_tui.sources.mail.mailbox import Listed, Mailbox, Position, is_refusal
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Cursor, Message
from memcal_tui.text import counted, one_line

BATCH_MAILS = 200
BATCH_BYTES = 16 * MIB
_DISCARDED_SECONDS = 30 * DAY
"""How far back trash and junk are read when they are first seen."""
_REMEMBERED_REPLIES = 500


class Place(msgspec.Struct):
    """How far one folder has been read."""

    validity: int
    first_seen: int
    """UIDs below this were there at first sight. `since` splits them into recent and history."""
    since: date
    history_below: int
    is_bin: bool = False
    """Read as trash or junk. If the owner then asks for the folder, it is read anew."""
    next_uid: int = 1
    refused: list[int] = []
    """Mails that the server would not give. Every pass asks again."""
    deleted: list[int] = []
    """Mails that were flagged for deletion. One that loses the flag is read again."""
    replies: list[int] = []
    """Discarded mails that follow another. Ingest may have had no use for them yet."""


class ImapPass:
    def __init__(
        self,
        mailbox: Mailbox,
        folders: list[Folder],
        cursor: Cursor,
        options: ReadOptions,
        history_before: float,
        cited: Iterable[str],
    ) -> None:
        self._mailbox = mailbox
        self._folders = {folder.name: folder for folder in folders}
        self._options = options
        self._history_before = history_before
        saved = msgspec.convert(cursor.get("folders", {}), dict[str, Place])
        self._places = {name: place for name, place in saved.items() if name in self._folders}
        self._cited_before: list[int] = cursor.get("cited", [])
        self._cited = sorted({zlib.crc32(mail_id.encode(errors="replace")) for mail_id in cited})
        self._saved_cursor = cursor
        self._gaps: list[str] = []
        self._done = self._total = 0
        self.watch = Watch(mailbox)

    def run(self, urgent: list[str]) -> Iterator[Batch]:
        """`urgent` folders are known to have news, which need not wait for a look at the rest."""
        yield from self._forward(self._recent([name for name in urgent if name in self._folders]))
        self.watch.positions.clear()
        self._gaps.clear()
        recent = self._recent(list(self._folders))
        if not self.watch.positions:
            raise SourceError(f"{self._gaps[0]} Check the account in your mail program.")
        history = self._history()
        yield from self._forward(recent)
        for mails in _batches(history):
            batch = self._download(mails)
            for mail in mails:
                self._places[mail.folder].history_below = mail.uid
            yield self._stamped(batch)
            yield from self._forward(self._recent(self.watch.changed(), renumber=False))
        for name in self.watch.positions:
            self._places[name].history_below = 0
        yield from self._ask_again()
        yield from self._undeleted()
        if set(self._cited).difference(self._cited_before):
            yield from self._discarded_replies()
        self._cited_before = self._cited
        last = self._stamped(Batch(gaps=self._gaps))
        last.progress = None
        yield last

    def _recent(self, names: list[str], *, renumber: bool = True) -> list[Listed]:
        """What is new in these folders, oldest first."""
        mails: list[Listed] = []
        for name in names:
            try:
                position = self._mailbox.position(name)
                if renumber:
                    self._place(name, position)
                elif position.validity != self._places[name].validity:
                    raise SourceError(f"The server renumbered {name}. The next pass reads it anew.")
                mails += self._mailbox.listing(self._folders[name], self._new(name, position))
            except IMAPClientError as error:
                if not (renumber and is_refusal(error)):
                    raise
                reason = one_line(str(error), 100)
                self._gaps.append(f"The folder {one_line(name, 80)} cannot be opened ({reason}).")
            else:
                self.watch.positions[name] = position
        self._total += len(mails)
        return sorted(mails)

    def _place(self, name: str, position: Position) -> None:
        place, is_bin = self._places.get(name), self._is_bin(name)
        if place is None or (place.validity, place.is_bin) != (position.validity, is_bin):
            top = history_below = position.next_uid
            start = self._history_before
            if is_bin:
                start, history_below = max(start, self._options.now - _DISCARDED_SECONDS), 0
            # SINCE goes by whole days in the server's zone, so a day's margin errs towards recent.
            since = datetime.fromtimestamp(max(start - DAY, 0), UTC).date()
            self._places[name] = Place(position.validity, top, since, history_below, is_bin)

    def _is_bin(self, name: str) -> bool:
        return self._folders[name].role == "discarded"

    def _new(self, name: str, position: Position) -> list[int]:
        place = self._places[name]
        uids: list[int] = []
        if place.next_uid < place.first_seen:
            found = self._mailbox.uids(name, place.next_uid, place.since)
            uids += [uid for uid in found if uid < place.first_seen]
        if position.next_uid > (first := max(place.next_uid, place.first_seen)):
            # Old mail that is thrown away was read where it lay before.
            found = self._mailbox.uids(name, first, place.since if place.is_bin else None)
            uids += [uid for uid in found if uid < position.next_uid]
        return uids

    def _forward(self, recent: list[Listed]) -> Iterator[Batch]:
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for mail in sorted(recent, key=lambda mail: mail.uid):
            waiting[mail.folder].append(mail.uid)
        taken: set[tuple[str, int]] = set()

        def advance() -> None:
            # Dates and UIDs may disagree, so a folder resumes at its lowest UID still waiting.
            for name, position in self.watch.positions.items():
                uids = waiting[name]
                while uids and (name, uids[0]) in taken:
                    taken.remove((name, uids.popleft()))
                self._places[name].next_uid = uids[0] if uids else position.next_uid

        advance()
        for mails in _batches(recent):
            batch = self._download(mails)
            taken.update((mail.folder, mail.uid) for mail in mails)
            advance()
            yield self._stamped(batch)

    def _history(self) -> Iterator[Listed]:
        listings = []
        for name in self.watch.positions:
            place = self._places[name]
            if place.history_below > 1:
                older = set(self._mailbox.uids(name)) - set(
                    self._mailbox.uids(name, 1, place.since)
                )
                uids = sorted((uid for uid in older if uid < place.history_below), reverse=True)
                self._total += len(uids)
                listings.append(self._mailbox.listing(self._folders[name], uids))
        return heapq.merge(*listings, reverse=True)

    def _ask_again(self) -> Iterator[Batch]:
        for name in self.watch.positions:
            place = self._places[name]
            mails = list(self._mailbox.listing(self._folders[name], place.refused))
            place.refused = [mail.uid for mail in mails]
            self._total += len(mails)
            for some in _batches(mails):
                yield self._stamped(self._download(some))
            recent = (mail for mail in mails if mail.stored_at >= self._history_before)
            if count := sum(mail.uid in place.refused for mail in recent):
                withheld = f"{counted(count, 'recent mail')} in {one_line(name, 80)}"
                self._gaps.append(f"The server will not give {withheld}.")

    def _undeleted(self) -> Iterator[Batch]:
        for name in self.watch.positions:
            place = self._places[name]
            mails = list(self._mailbox.listing(self._folders[name], sorted(set(place.deleted))))
            restored = [mail for mail in mails if not mail.deleted]
            self._total += len(restored)
            for some in _batches(restored):
                yield self._stamped(self._download(some))
            place.deleted = [mail.uid for mail in mails if mail.deleted]

    def _discarded_replies(self) -> Iterator[Batch]:
        """An item has come to rest on a thread, of which a reply may have been thrown away."""
        oldest = self._options.now - _DISCARDED_SECONDS
        for name in self.watch.positions:
            place = self._places[name]
            listed = self._mailbox.listing(self._folders[name], place.replies)
            mails = [mail for mail in listed if mail.stored_at >= oldest]
            place.replies = [mail.uid for mail in mails]
            self._total += len(mails)
            for some in _batches(mails):
                yield self._stamped(self._download(some))

    def _download(self, mails: list[Listed]) -> Batch:
        wanted = []
        for mail in mails:
            place = self._places[mail.folder]
            if mail.deleted and not place.is_bin:
                place.deleted.append(mail.uid)
            if mail.wanted and not (mail.deleted and 0 < mail.stored_at < self._history_before):
                wanted.append(mail)
        contents = {
            name: self._mailbox.download(name, [mail for mail in wanted if mail.folder == name])
            for name in dict.fromkeys(mail.folder for mail in wanted)
        }
        batch = Batch()
        for mail in wanted:
            raw = contents[mail.folder].pop(mail.uid)
            where = f"{mail.folder}, UID {mail.uid}"
            refused = self._places[mail.folder].refused
            if mail.uid in refused:
                refused.remove(mail.uid)
            elif raw is None and mail.uid in self._mailbox.uids(mail.folder, mail.uid):
                batch.set_aside.append(f"{where}: the server would not give it; asking again later")
            if raw is None:
                refused.append(mail.uid)
            else:
                count = len(batch.messages)
                add_mail(
                    batch,
                    raw,
                    where,
                    self._options,
                    stored_at=mail.stored_at or None,
                    sent=mail.sent,
                    discarded=mail.deleted or self._is_bin(mail.folder),
                )
                replies = self._places[mail.folder].replies
                if (
                    any(map(_is_discarded_reply, batch.messages[count:]))
                    and mail.uid not in replies
                ):
                    replies[:] = [*replies, mail.uid][-_REMEMBERED_REPLIES:]
        self._done += len(mails)
        return batch

    def _stamped(self, batch: Batch) -> Batch:
        folders = msgspec.json.decode(msgspec.json.encode(self._places))
        cursor = {"folders": folders, "cited": self._cited_before}
        if cursor != self._saved_cursor:
            batch.cursor = self._saved_cursor = cursor
        if self._total > BATCH_MAILS:
            batch.progress = self._done, self._total
        return batch


def _is_discarded_reply(message: Message) -> bool:
    return message.discarded and bool(message.reply or message.thread_aliases or message.entries)


def _batches(mails: Iterable[Listed]) -> Iterator[list[Listed]]:
    batch: list[Listed] = []
    size = 0
    for mail in mails:
        if batch and (len(batch) == BATCH_MAILS or size + mail.size > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(mail)
        size += mail.size
    if batch:
        yield batch
