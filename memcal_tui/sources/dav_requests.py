"""The few read-only requests that CalDAV and CardDAV share. It loads the caldav library."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar
from urllib.parse import quote, unquote, urljoin, urlsplit

from caldav.davclient import DAVClient
from caldav.elements.dav import GetEtag, Href, Prop
from caldav.lib.error import AuthorizationError, DAVError
from caldav.requests import HTTPBearerAuth
from caldav.response import DAVResponse

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.oauth.access_tokens import AccessTokens

_REMEDY = "Check the user name and password. iCloud and Fastmail need an app password."


class _Tagged(Protocol):
    etag: str | None


class ChangedEntries(NamedTuple):
    etags: dict[str, str | None]
    """By resource name."""
    removed: set[str] | None
    """None when `etags` is the whole collection, not only what changed."""
    token: str | None

    def gone(self, held: Mapping[str, _Tagged]) -> set[str]:
        return held.keys() - self.etags if self.removed is None else held.keys() & self.removed

    def stale(self, held: Mapping[str, _Tagged]) -> list[str]:
        return [
            name
            for name, etag in self.etags.items()
            if not etag or name not in held or held[name].etag != etag
        ]


class Unreadable(SourceError):
    """The server answered, but would not give this one thing."""


class _Forbidden(Unreadable):
    """The token is good, but does not open this."""


class DavService(NamedTuple):
    server: str
    """How an error's sentence opens."""
    protocol: str

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except DAVError as error:
            status, wait = error.status or 0, getattr(error, "retry_after_seconds", None)
            told = http.status_error(self.server, status, wait, _REMEDY)
            if status in (401, 429, 502, 503, 504):
                raise told from None
            raise (Unreadable(str(told)) if status >= 400 else self._not_spoken()) from None
        except OSError as error:
            raise http.connection_error(self.server, error) from None
        except (SyntaxError, ValueError, AssertionError):
            raise self._not_spoken() from None

    def _not_spoken(self) -> Unreadable:
        return Unreadable(
            f"{self.server} did not answer in {self.protocol}. "
            "Check its URL; if it redirects, give the final one."
        )


class _Client(DAVClient):
    service: DavService
    tokens: AccessTokens | None = None
    origin: tuple[str | None, int]

    def request(
        self, url: str, method: str = "GET", *arguments: Any, **options: Any
    ) -> DAVResponse:
        # Discovery goes where the server points, and the password goes with it.
        target = urlsplit(str(url))
        http.require_tls(target.scheme, target.hostname or "")
        send = partial(super().request, url, method, *arguments, **options)
        tokens = self.tokens
        if tokens and _origin(url) != self.origin:
            raise SourceError(
                f"{self.service.server} points to another host, which is not given the sign-in. "
                "Check its URL."
            )
        response = tokens.using(partial(self._as_bearer, send, tokens.remedy)) if tokens else send()
        # The library would take a portal's sign-in page for an empty calendar.
        if method in ("PROPFIND", "REPORT") and (response.status != 207 or response.tree is None):
            raise DAVError(status=response.status)
        return response

    def _as_bearer(self, send: Callable[[], DAVResponse], remedy: str, token: str) -> DAVResponse:
        self.auth = HTTPBearerAuth(token)
        try:
            return send()
        except AuthorizationError as error:
            if error.status == 401:
                raise http.status_error(self.service.server, 401, None, remedy) from None
            raise _Forbidden(
                f"{self.service.server} forbids it (HTTP 403). Check that the account signed in is "
                f"the source's user, and that the {self.service.protocol} API is on for the client."
            ) from None


class RemoteCollection:
    def __init__(self, collection: Any, service: DavService) -> None:
        self._service = service
        self._collection = collection
        self.url = str(collection.url).rstrip("/")
        self.path = _path(collection.url).rstrip("/")
        self.name: str = collection.get_display_name() or self.path.rpartition("/")[2]

    def listing(self, token: str | None) -> ChangedEntries:
        """What changed since `token`, or everything if it has expired or tokens are not kept."""
        for since in dict.fromkeys((token, None)):
            try:
                with self._service.plain_errors():
                    found = self._collection.get_objects_by_sync_token(since, disable_fallback=True)
            except Unreadable:
                continue
            if not found.truncated:
                removed = {self._name(url) for url in found.deleted_urls}
                etags = {self._name(got.url): got.props.get(GetEtag.tag) for got in found.objects}
                present = {name: tag for name, tag in etags.items() if name and name not in removed}
                return ChangedEntries(present, removed if since else None, found.sync_token)
        with self._service.plain_errors():
            response = self._collection.get_properties([GetEtag()], 1, parse_response_xml=False)
            members = response.expand_simple_props([GetEtag()])
        named = ((path.rpartition("/")[2], path, values) for path, values in members.items())
        etags = {name: got[GetEtag.tag] for name, path, got in named if name and path != self.path}
        return ChangedEntries(etags, None, None)

    def _multiget(self, query: Callable[[], Any], data: Any, names: list[str]) -> dict[str, str]:
        found = self._report(query(), data, names, safe="/@")
        # Google lists a space as "+", and then knows the name by that spelling alone.
        if respelled := [name for name in names if "+" in name and name not in found]:
            found |= self._report(query(), data, respelled, safe="/@+")
        return found

    def _report(self, query: Any, data: Any, names: list[str], safe: str) -> dict[str, str]:
        """The library's `multiget` also runs repairs over each entry, at more than our parse."""
        paths = [Href(value=quote(f"{self.path}/{name}", safe=safe)) for name in names]
        # GMX fails a report that asks for the data without the ETag.
        body = str(query + (Prop() + GetEtag() + data) + paths)
        with self._service.plain_errors():
            response = self._collection.client.report(str(self._collection.url), body, None)
            found = response.expand_simple_props([data])
        given = ((path.rpartition("/")[2], got[data.tag]) for path, got in found.items())
        return {name: text for name, text in given if text}

    def _name(self, url: object) -> str:
        """Empty for a collection, such as this one's own row, which may lack its slash."""
        path = _path(url)
        return "" if path == self.path else path.rpartition("/")[2]


Found = TypeVar("Found", bound=RemoteCollection)


class DavAccount(Generic[Found]):
    service: ClassVar[DavService]

    def __init__(self, url: str, user: str, secret: str | AccessTokens, timeout: float) -> None:
        # Its warnings would be written over the app's screen.
        logging.getLogger("caldav").setLevel(logging.CRITICAL + 1)
        self._url = url
        self.client: Any = _Client(
            url,
            username=user,
            password=secret if isinstance(secret, str) else None,
            timeout=timeout,  # type: ignore[arg-type]
            ssl_verify_cert=os.environ.get("SSL_CERT_FILE") or True,
            enable_rfc6764=False,
            rate_limit_handle=False,
        )
        self.client.service, self.client.origin = self.service, _origin(url)
        self.client.tokens = None if isinstance(secret, str) else secret
        # Plain http is for loopback only, and must not leave the machine through a proxy.
        self.client.session.trust_env = url.startswith("https:")

    def close(self) -> None:
        self.client.close()

    def collections(self) -> list[Found]:
        """All of the user's, or the one that the URL itself names."""
        try:
            with self.service.plain_errors():
                found = self._discovered()
        except _Forbidden:
            raise
        except Unreadable:
            well_known = f"/.well-known/{self.service.protocol.lower()}"
            self.client.url = self.client.url.join(urljoin(self._url, well_known))
            with self.service.plain_errors():
                found = self._discovered()
        return [one for one in found if one.path == _path(self._url).rstrip("/")] or found

    def _discovered(self) -> list[Found]:
        raise NotImplementedError


def _origin(url: object) -> tuple[str | None, int]:
    parts = urlsplit(str(url))
    return parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _path(url: object) -> str:
    return unquote(urlsplit(str(url)).path)
