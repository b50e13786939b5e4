"""The requests that are CardDAV's own (RFC 6352). Importing this loads the caldav library."""

from typing import Any
from urllib.parse import urljoin

from caldav.collection import Calendar
from caldav.elements.base import BaseElement
from caldav.lib.url import URL

from memcal_tui.sources.dav_requests import DavAccount, DavService, RemoteCollection

_CARDDAV = DavService("The contacts server", "CardDAV")
_NAMESPACE = "{urn:ietf:params:xml:ns:carddav}"
_PROPERTIES = (
    '<propfind xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:carddav"><prop>{}</prop></propfind>'
)


class _MultiGet(BaseElement):
    tag = f"{_NAMESPACE}addressbook-multiget"


class _AddressData(BaseElement):
    tag = f"{_NAMESPACE}address-data"


class AddressBook(RemoteCollection):
    def fetch(self, names: list[str]) -> dict[str, str]:
        return self._multiget(_MultiGet, _AddressData(), names)


class CardDavAccount(DavAccount[AddressBook]):
    service = _CARDDAV

    def _discovered(self) -> list[AddressBook]:
        principal = self.client.principal().url
        homes = self._properties(principal, "<C:addressbook-home-set/>", 0).iterfind(
            f".//{_NAMESPACE}addressbook-home-set/{{DAV:}}href"
        )
        books = []
        for href in homes:
            # iCloud keeps each account on a host of its own.
            home = self.client.url = URL(urljoin(str(principal), (href.text or "").strip()))
            listing = self._properties(home, "<resourcetype/>", 1)
            for member in listing.iter("{DAV:}response"):
                if member.find(f".//{{DAV:}}resourcetype/{_NAMESPACE}addressbook") is not None:
                    url = urljoin(str(home), member.findtext("{DAV:}href", "").strip())
                    # The library's sync report is plain WebDAV, but only its calendars offer it.
                    books.append(AddressBook(Calendar(self.client, url), _CARDDAV))
        return books

    def _properties(self, url: object, wanted: str, depth: int) -> Any:
        return self.client.propfind(str(url), _PROPERTIES.format(wanted), depth).tree
