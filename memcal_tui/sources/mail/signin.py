"""Opens a trusted, signed-in connection, and says plainly why one failed."""

import hashlib
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from imapclient import IMAPClient
from imapclient.exceptions import (
    CapabilityError,
    IMAPClientAbortError,
    IMAPClientError,
    LoginError,
)

from memcal_tui.clock import MINUTE
from memcal_tui.errors import SecretRefused, SourceError
from memcal_tui.sources.mail.imap_settings import ImapSettings
from memcal_tui.text import one_line

BUSY = re.compile(
    r"\[(?:UNAVAILABLE|LIMIT|INUSE|OVERQUOTA)\]|too many|throttl"
    # Gmail and Exchange often give no code.
    r"|bandwidth limits|server unavailable|authenticated but not connected",
    re.IGNORECASE,
)
_BACKOFF = re.compile(r"Backoff Time: (\d{1,9}) milliseconds")
_ATOM = re.compile(r"[\w.@+-]+", re.ASCII)


def sign_in(account: ImapSettings, secret: str, timeout: float) -> IMAPClient:
    trust = None if account.security == "none" else _trust(account)
    client = IMAPClient(
        account.host,
        account.server_port,
        ssl=account.security == "tls",
        ssl_context=trust,
        timeout=timeout,
    )
    client.normalise_times = False
    client._imap.debug = 0  # Its trace would hand tokens and mail to the logging module.
    try:
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if account.security == "starttls":
            _start_tls(client, account, trust)
        if account.fingerprint:
            _check_fingerprint(client, account)
        _log_in(client, account, secret)
    except BaseException:
        hang_up(client)
        raise
    return client


def hang_up(client: IMAPClient) -> None:
    """Without LOGOUT, whose answer a hung server would never give."""
    with suppress(OSError):
        client.shutdown()


def _trust(account: ImapSettings) -> ssl.SSLContext:
    if not (account.certificate or account.fingerprint):
        return ssl.create_default_context()
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.check_hostname = not (account.fingerprint or account.on_loopback)
    if not account.certificate:
        trust.verify_mode = ssl.CERT_NONE  # The fingerprint is checked before anything is sent.
        return trust
    trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        trust.load_verify_locations(Path(account.certificate).expanduser())
    except OSError as error:
        raise SourceError(
            f"The certificate {account.certificate} cannot be read ({error.strerror})."
            " Set certificate to the path of a PEM file."
        ) from error
    return trust


def _start_tls(client: IMAPClient, account: ImapSettings, trust: ssl.SSLContext | None) -> None:
    try:
        client.starttls(trust)
    except CapabilityError as error:
        raise SourceError(
            f"{account.server} does not offer STARTTLS, so the password was not sent."
            ' Try security = "tls" with port 993.'
        ) from error


def _check_fingerprint(client: IMAPClient, account: ImapSettings) -> None:
    digest = hashlib.sha256(client.socket().getpeercert(binary_form=True)).hexdigest()
    if digest != account.pinned_digest:
        raise SourceError(
            f"The certificate of {account.server} is not the pinned one, so the password was not"
            f" sent. If you renewed it, check and set its new fingerprint: {digest}"
        )


def _log_in(client: IMAPClient, account: ImapSettings, secret: str) -> None:
    try:
        if account.oauth or account.auth == "xoauth2":
            # A refusal comes as a second challenge, whose answer must be empty.
            answers = iter([f"user={account.user}\x01auth=Bearer {secret}\x01\x01"])
            client.sasl_login("XOAUTH2", lambda _: next(answers, ""))
        elif _ATOM.fullmatch(account.user) and secret.isascii() and secret.isprintable():
            client.login(account.user, secret)
        else:
            client.plain_login(account.user, secret)
    except LoginError as error:
        # The server's words are not repeated: some servers quote the command, password and all.
        if isinstance(error.__context__, IMAPClientAbortError):
            raise ConnectionResetError from None
        if BUSY.search(str(error)):
            raise _busy(account, error) from None
        if account.oauth:
            remedy = "sign-in. Check that IMAP is on, and sign in as that account"
        elif account.auth == "xoauth2":
            remedy = "token. Check that token_command prints a current access token for IMAP"
        elif "PRIVACYREQUIRED" in str(error) or client.has_capability("LOGINDISABLED"):
            remedy = 'password without encryption. Set security to "starttls" or "tls"'
        else:
            remedy = "password. Check the user and password; many providers need an app password"
        raise SecretRefused(f"{account.server} refused {account.user}'s {remedy}.") from None


def _busy(account: ImapSettings, error: Exception) -> SourceError:
    remedy = "close other programs that read the account"
    if "not connected" in str(error):
        remedy = "check that IMAP is switched on for this mailbox, and that the token is its own"
    asked = _BACKOFF.search(str(error))
    return SourceError(
        f"{account.server} is busy or is limiting this account. It will be tried again; if this"
        f" lasts, {remedy}.",
        retry_after=int(asked[1]) / 1000 if asked else 5 * MINUTE,
    )


@contextmanager
def plain_errors(account: ImapSettings, timeout: float) -> Iterator[None]:
    server = account.server
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise SourceError(
            f"The certificate of {server} is not trusted ({error.verify_message}). Check the host"
            " name. For a bridge or your own server, pin it with certificate or fingerprint."
        ) from error
    except TimeoutError as error:
        raise SourceError(
            f"{server} did not answer within {timeout:g} seconds. Check the network, and that"
            " port and security match (993 is for tls, 143 for starttls)."
        ) from error
    except socket.gaierror as error:
        raise SourceError(
            f"The host {account.host} was not found. Check its spelling and the network."
        ) from error
    except ConnectionRefusedError as error:
        raise SourceError(
            f"{server} refused the connection. Check the host and port, and that it is running."
        ) from error
    except (OSError, IMAPClientError, ValueError) as error:
        raise _other_failure(account, error) from error


def _other_failure(account: ImapSettings, error: Exception) -> SourceError:
    server = account.server
    if BUSY.search(str(error)):
        return _busy(account, error)
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return SourceError(
            f"No secure connection to {server} could be made ({error.reason}). Check that port"
            " and security match (993 is for tls, 143 for starttls)."
        )
    if isinstance(error, (OSError, IMAPClientAbortError)):
        return SourceError(
            f"The connection to {server} was lost. It will be tried again; if this lasts, check"
            " the network, host and port."
        )
    return SourceError(
        f"{server} gave an unexpected answer ({one_line(str(error), 120)}). Check that the host"
        " and port are those of an IMAP server."
    )
