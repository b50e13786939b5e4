"""The IMAP source."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, ClassVar

from imapclient import IMAPClient

from memcal_tui.errors import SourceError
from memcal_tui.sources.base import Context, Source
from memcal_tui.sources.mail.folders import Folder
from memcal_tui.sources.mail.imap_pass import ImapPass
from memcal_tui.sources.mail.imap_settings import read_account
from memcal_tui.sources.mail.imap_watch import Watch
from memcal_tui.sources.mail.mailbox import Mailbox
from memcal_tui.sources.mail.signin import plain_errors, sign_in
from memcal_tui.sources.oauth.access_tokens import AccessTokens
from memcal_tui.sources.oauth.oauth_client import OWN_SERVER
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Cursor
from memcal_tui.text import counted, one_line


class ImapSource(Source):
    secret_name = "password"
    # Neither has a scope for IMAP that only reads.
    oauth_scopes: ClassVar[Mapping[str, str]] = {
        "google": "https://mail.google.com/",
        "microsoft": "https://outlook.office.com/IMAP.AccessAsUser.All",
        OWN_SERVER: "openid email",
    }

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._account = account = read_account(settings, context.name)
        self._tokens = AccessTokens(account, self.oauth_scopes, context) if account.oauth else None
        self._mailbox: Mailbox | None = None
        self._watch: Watch | None = None

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        context = self.context
        user = self._account.user.casefold()
        me = context.me | {user} if "@" in user else context.me
        options = ReadOptions(zone=context.clock.zone, now=context.clock.now(), me=me)
        urgent, self._watch = self._watch.news if self._watch else [], None
        with self._talking():
            imap_pass = ImapPass(
                *self._open(), cursor, options, context.history_before, context.relied_on()
            )
            yield from imap_pass.run(urgent)
        self._watch = imap_pass.watch

    def check(self) -> str:
        with self._talking():
            _, folders = self._open()
        read = [folder.name for folder in folders if folder.role != "discarded"]
        bins = [folder.name for folder in folders if folder.role == "discarded"]
        told = f"Reads {counted(len(read), 'folder')}: {one_line(', '.join(read))}"
        if bins:
            told += f". Looks for news of your plans in: {one_line(', '.join(bins))}"
        return f"Signed in as {self._account.user}. {told}"

    def wait(self, seconds: float) -> bool:
        # After a failed pass there is nothing to watch, and the engine's back-off decides.
        if self._watch is None:
            return super().wait(seconds)
        try:
            with self._talking():
                return self._watch.wait(seconds, self.context.interrupt)
        except SourceError:
            return True

    def close(self) -> None:
        mailbox, self._mailbox, self._watch = self._mailbox, None, None
        if mailbox is not None:
            mailbox.close()

    def _open(self) -> tuple[Mailbox, list[Folder]]:
        if self._mailbox is not None:
            # A kept connection may have died unseen, which says nothing about the server now.
            with suppress(SourceError), self._talking():
                return self._mailbox, self._mailbox.folders()
        self._mailbox = Mailbox(self._signed_in(), self._account)
        return self._mailbox, self._mailbox.folders()

    def _signed_in(self) -> IMAPClient:
        connect = partial(sign_in, self._account, timeout=self.context.timeout)
        return self._tokens.using(connect) if self._tokens else connect(self.context.secret())

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            with plain_errors(self._account, self.context.timeout):
                yield
        except SourceError:
            self.close()
            raise
