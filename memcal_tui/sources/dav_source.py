"""What the CalDAV and CardDAV sources share: their settings, sign-in and choice of collections."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar
from urllib.parse import quote, urlsplit

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.oauth.access_tokens import AccessTokens
from memcal_tui.sources.oauth.oauth_client import OAuthSettings
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.sources.dav_requests import DavAccount, RemoteCollection

Collection = TypeVar("Collection", bound="RemoteCollection")


class DavSettings(OAuthSettings, frozen=True):
    url: str
    user: str


class DavSource(Source, Generic[Collection]):
    secret_name = "password"
    settings_shape: ClassVar[type[DavSettings]]
    noun: ClassVar[str]
    """What one collection is called."""
    choice_setting: ClassVar[str]
    """The setting that lists the collections to read."""

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._settings = given = read_settings(settings, self.settings_shape, context.name)
        self._url = checked_url(given.url.strip().replace("{user}", quote(given.user, "@")))
        self._tokens = AccessTokens(given, self.oauth_scopes, context) if given.oauth else None
        self._password = cache(context.secret)
        self._account: DavAccount[Collection] | None = None

    def account_class(self) -> type["DavAccount[Collection]"]:
        """A method, so that the caldav library loads only when it is needed."""
        raise NotImplementedError

    def check(self) -> str:
        chosen = self._chosen(self._collections())
        return f"Would read {counted(len(chosen), self.noun)}: {_names(chosen)}."

    def close(self) -> None:
        if self._account:
            self._account.close()
        self._account = None

    def _collections(self) -> list[Collection]:
        # Servers drop idle connections between passes.
        self.close()
        secret, timeout = self._tokens or self._password(), self.context.timeout
        account = self.account_class()(self._url, self._settings.user, secret, timeout)
        self._account = account
        if found := account.collections():
            return found
        raise SourceError(
            f"{account.service.server} lists no {self.noun}s. Check its URL and the user."
        )

    def _chosen(self, found: list[Collection]) -> list[Collection]:
        wanted = {name.casefold(): name for name in getattr(self._settings, self.choice_setting)}
        if missing := wanted.keys() - {collection.name.casefold() for collection in found}:
            raise SourceError(
                f"There is no {self.noun} '{wanted[min(missing)]}'. "
                f"Set `{self.choice_setting}` to some of: {_names(found)}."
            )
        return [one for one in found if not wanted or one.name.casefold() in wanted]


def checked_url(given: str) -> str:
    url = given if "://" in given else f"https://{given}"
    try:
        parts = urlsplit(url)
        usable = parts.hostname and parts.port != 0 and not parts.password
    except ValueError:
        usable = False
    if not usable:
        raise SourceError("Give `url` as https://host/path, without a password in it.")
    http.require_tls(parts.scheme, parts.hostname or "")
    return url


def _names(collections: Sequence["RemoteCollection"]) -> str:
    return one_line(", ".join(sorted(collection.name for collection in collections)), 400)
