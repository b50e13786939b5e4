"""The read-only IMAP commands that collecting needs, on one connection."""

import select
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from imapclient import IMAPClient, imap_utf7
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from memcal_tui.errors import SourceError
from memcal_tui.sources.mail.folders import Folder, choose_folders, is_named
from memcal_tui.sources.mail.imap_settings import ImapSettings
from memcal_tui.sources.mail.message import READ_BYTES
from memcal_tui.sources.mail.signin import BUSY, hang_up
from memcal_tui.sources.mail.skeleton import WHOLE_BYTES, fetch_skeleton, section

_SEARCH_WINDOW = 50_000  # imaplib refuses an answer line of more than a million bytes.
_LIST_WINDOW = 500  # Servers refuse long command lines.


class Position(NamedTuple):
    validity: int
    next_uid: int


class Listed(NamedTuple):
    """A mail that has not been downloaded yet."""

    stored_at: float
    uid: int
    folder: str
    size: int
    sent: bool
    wanted: bool
    deleted: bool
    """Flagged for deletion, which can be taken back until the folder is expunged."""


def is_refusal(error: Exception) -> bool:
    """Whether the server turned down one request, and is otherwise well."""
    return not isinstance(error, IMAPClientAbortError) and not BUSY.search(str(error))


def _start_idle(client: IMAPClient) -> bool:
    """False if the server turns it down."""
    try:
        client.idle()
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        # The client raises the same error for a remark that comes ahead of the go-ahead.
        answers = client._imap.tagged_commands
        while not answers[client._idle_tag] and client._imap._get_response():
            pass
        return not answers[client._idle_tag]
    return True


class Mailbox:
    def __init__(self, client: IMAPClient, account: ImapSettings) -> None:
        self._client = client
        self._account = account
        self._gmail = client.has_capability("X-GM-EXT-1")
        self._can_idle = client.has_capability("IDLE")
        self._selected: str | None = None
        self._validity: dict[str, int] = {}
        self._idling = False

    def folders(self) -> list[Folder]:
        listing, greeting = self._ready().list_folders(), self._client.welcome or b""
        return choose_folders(listing, self._account, greeting, gmail=self._gmail)

    def position(self, name: str) -> Position:
        # STATUS may be out of date for the selected folder.
        if name == self._selected:
            status = self._examine(name)
        else:
            status = self._ready().folder_status(name, ["UIDVALIDITY", "UIDNEXT"])
        self._validity[name] = status.get(b"UIDVALIDITY", 0)
        next_uid = status.get(b"UIDNEXT") or max(self.uids(name), default=0) + 1
        return Position(self._validity[name], next_uid)

    def uids(self, name: str, first: int = 1, since: date | None = None) -> list[int]:
        """Those from `first` on, in order."""
        status = self._examine(name)
        self._check_validity(name, status)
        count = status.get(b"EXISTS", 0)
        criteria = ["UID", f"{first}:*", *(["SINCE", since] if since else [])]
        if min(count, status.get(b"UIDNEXT", first + count) - first) <= _SEARCH_WINDOW:
            found = set(self._client.search(criteria)) if count else set()
        else:
            # From the top down: a deletion meanwhile then repeats a mail instead of hiding one.
            found = set()
            for top in range(count, 0, -_SEARCH_WINDOW):
                window = f"{max(top - _SEARCH_WINDOW + 1, 1)}:{'*' if top == count else top}"
                found.update(self._client.search([window, *criteria]))
        # "n:*" always matches the last mail, even one below n.
        return sorted(uid for uid in found if uid >= first)

    def listing(self, folder: Folder, uids: Sequence[int]) -> Iterator[Listed]:
        """In the order given, without those that have gone."""
        items = ["INTERNALDATE", "RFC822.SIZE", "FLAGS", *["X-GM-LABELS"] * self._gmail]
        for start in range(0, len(uids), _LIST_WINDOW):
            answers = self._in(folder.name).fetch(uids[start : start + _LIST_WINDOW], items)
            yield from (self._listed(folder, uid, answer) for uid, answer in answers.items())

    def _listed(self, folder: Folder, uid: int, answer: dict[bytes, Any]) -> Listed:
        labels = [
            imap_utf7.decode(label) if isinstance(label, bytes) else str(label)
            for label in answer.get(b"X-GM-LABELS") or ()
        ]
        skipped = any(
            label == "\\Draft" or is_named(label.lstrip("\\"), self._account.skip_folders)
            for label in labels
        )
        stored, flags = answer.get(b"INTERNALDATE"), answer.get(b"FLAGS", ())
        return Listed(
            stored_at=stored.timestamp() if stored else 0,
            uid=uid,
            folder=folder.name,
            size=answer.get(b"RFC822.SIZE") or 0,
            sent=folder.role == "sent" or "\\Sent" in labels,
            wanted=not skipped and b"\\Draft" not in flags,
            deleted=b"\\Deleted" in flags,
        )

    def download(self, name: str, mails: Sequence[Listed]) -> dict[int, bytes | None]:
        """Each mail's bytes, or None for one that the server would not give."""
        client = self._in(name)
        contents = self._whole([mail.uid for mail in mails if mail.size <= WHOLE_BYTES])
        for mail in mails:
            if mail.size > WHOLE_BYTES:
                try:
                    contents[mail.uid] = fetch_skeleton(client, mail.uid)
                except (IMAPClientError, LookupError) as error:
                    if not is_refusal(error):
                        raise
                    contents |= self._whole([mail.uid], f"<0.{READ_BYTES}>")
        return contents

    def _whole(self, uids: list[int], part: str = "") -> dict[int, bytes | None]:
        try:
            answers = self._client.fetch(uids, [f"BODY.PEEK[]{part}"])
        except IMAPClientError as error:
            if not is_refusal(error):
                raise
            if len(uids) == 1:
                return {uids[0]: None}
            return {uid: self._whole([uid])[uid] for uid in uids}
        return {uid: section(answers.get(uid, {}), "") for uid in uids}

    def stirs(self, name: str, seconds: float) -> bool:
        """Whether the server speaks within this time. IDLE stays on until the next command."""
        if self._can_idle and not self._idling:
            self._idling = self._can_idle = _start_idle(self._in(name))
        # The client's own idle_check fails on an answer that arrives in pieces.
        return bool(select.select([self._client.socket()], [], [], seconds)[0])

    def cut(self) -> None:
        """From another thread: make a command that is waiting on the server fail now."""
        with suppress(OSError):
            socket.socket.shutdown(self._client.socket(), socket.SHUT_RDWR)

    def close(self) -> None:
        self.cut()
        hang_up(self._client)

    def _ready(self) -> IMAPClient:
        if self._idling:
            self._idling = False
            self._client.idle_done()
        return self._client

    def _examine(self, name: str) -> dict[bytes, Any]:
        self._selected = None
        status: dict[bytes, Any] = self._ready().select_folder(name, readonly=True)
        self._selected = name
        return status

    def _in(self, name: str) -> IMAPClient:
        if name != self._selected:
            self._check_validity(name, self._examine(name))
        return self._ready()

    def _check_validity(self, name: str, status: dict[bytes, Any]) -> None:
        if status.get(b"UIDVALIDITY", 0) != self._validity[name]:
            raise SourceError(
                f"The server renumbered {name} during a pass. The next pass reads it anew."
            )
