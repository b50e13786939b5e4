"""HTTP for every source: safe defaults, and faults put in plain words.

No message here quotes a URL, a header or a library's own text, as any of them can hold a secret.
"""

import json
import logging
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from memcal_tui.errors import SecretRefused, SourceError
from memcal_tui.sources.base import Context

if TYPE_CHECKING:
    import httpx

_SIGN_IN_REMEDY = "Check the password or token, and store a new one if it has expired."
_RETRIED = "It will be tried again."
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]")


def client(context: Context, **options: Any) -> "httpx.Client":
    return guarded_client(options.pop("timeout", context.timeout), **options)


def guarded_client(timeout: Any, **options: Any) -> "httpx.Client":
    """Takes the options of `httpx.Client`. Refuses plain http, after a redirect too."""
    import httpx

    # It logs every URL, and a private feed's URL is its password.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    defaults: dict[str, Any] = {
        "timeout": timeout,
        "follow_redirects": True,
        "event_hooks": {"request": [lambda sent: require_tls(sent.url.scheme, sent.url.host)]},
        # Plain http must not leave the machine through a proxy either.
        "mounts": dict.fromkeys(("http://", "all://localhost", "all://127.0.0.1")),
    }
    return httpx.Client(**(defaults | options))


def token_client(context: Context) -> "httpx.Client":
    """A client that signs in with the source's secret as a bearer token."""
    token = context.secret().strip().encode()
    return client(context, headers={b"Authorization": b"Bearer " + token})


@contextmanager
def plain_errors(what: str, sign_in_remedy: str = _SIGN_IN_REMEDY) -> Iterator[None]:
    """Turns httpx's errors, those of `raise_for_status()` among them, into `SourceError`.

    `what` opens the sentence, as in "The Matrix server".
    """
    import httpx

    try:
        yield
    except httpx.HTTPStatusError as error:
        headers = error.response.headers
        wait = _retry_after(headers.get("Retry-After", ""), headers.get("Date", ""))
        raise status_error(what, error.response.status_code, wait, sign_in_remedy) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects):
        raise SourceError(f"{what} has an address that leads nowhere. Check its URL.") from None
    except httpx.LocalProtocolError:
        raise SourceError(f"{what} cannot be sent this secret. {sign_in_remedy}") from None
    except httpx.HTTPError as error:
        raise connection_error(what, error) from None


def segment(name: str) -> str:
    """A server's id as one part of a URL's path, whatever it holds."""
    return name.replace(".", "%2E") if name in (".", "..") else quote(name, "")


def json_in(body: bytes) -> Any:
    """Anything else is a `ValueError`. Half a UTF-16 pair, which nothing can store, is dropped."""
    try:
        # msgspec would refuse the whole reply, and any sender can put one in a message.
        value = json.loads(body)
        if _SURROGATE.search(body):
            return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return value


def require_tls(scheme: str, host: str) -> None:
    if scheme != "https" and not (scheme == "http" and is_loopback(host)):
        raise SourceError(
            "The address is not https, so others could read what is sent. "
            "Give a URL that starts with https:// and does not redirect to http."
        )


def status_error(
    what: str, status: int, retry_after: float | None = None, sign_in_remedy: str = _SIGN_IN_REMEDY
) -> SourceError:
    if status in (401, 403):
        told = f"refused the sign-in (HTTP {status}). {sign_in_remedy}"
    elif status == 429:
        told = "is limiting requests (HTTP 429). It will be tried again after a pause."
    elif status >= 500:
        told = f"has a fault of its own (HTTP {status}). {_RETRIED}"
    else:
        told = f"has nothing to read at that address (HTTP {status}). Check its URL."
    kind = SecretRefused if status == 401 else SourceError
    return kind(f"{what} {told}", retry_after=retry_after)


def connection_error(what: str, error: BaseException) -> SourceError:
    """By the system's own error beneath it, which is the same under any HTTP library."""
    causes = list(_causes(error))

    def beneath(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if beneath(ssl.SSLCertVerificationError):
        told = (
            "has a certificate that cannot be trusted. Check the host name and this machine's "
            "date; for a private authority, set SSL_CERT_FILE to its certificate."
        )
    elif beneath(TimeoutError) or "Timeout" in type(error).__name__:
        told = f"did not answer in time. Check the network. {_RETRIED}"
    elif beneath(ssl.SSLError):
        told = f"could not keep a secure connection. Check its URL and port. {_RETRIED}"
    else:
        told = (
            "could not be reached, or dropped the connection. "
            f"Check the network and its URL. {_RETRIED}"
        )
    return SourceError(f"{what} {told}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(header: str, sent: str) -> float | None:
    """Seconds. A date counts from the server's own time, so that clocks need not agree."""
    try:
        if header.isdigit():
            return float(header)
        return max((parsedate_to_datetime(header) - parsedate_to_datetime(sent)).total_seconds(), 0)
    except (ValueError, TypeError):
        return None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
