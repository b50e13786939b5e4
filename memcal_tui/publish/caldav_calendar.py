"""Finds or makes memcal's calendar on a CalDAV server. The only code that writes to a server."""

from typing import Any
from urllib.parse import unquote, urlsplit

from caldav.lib.error import DAVError

from memcal_tui.errors import MemcalError
from memcal_tui.sources import http
from memcal_tui.sources.calendar.caldav_requests import CALDAV, CalDavAccount, RemoteCalendar
from memcal_tui.sources.dav_requests import Unreadable
from memcal_tui.sources.dav_source import checked_url

NAME = "memcal"
_TIMEOUT_SECONDS = 30


class EditedMeanwhile(Exception):
    """The resource no longer has the ETag that the write named."""


class EntryRefused(MemcalError):
    """The server will not take this one entry."""


class PublishedCalendar:
    def __init__(self, url: str, user: str, password: str) -> None:
        self._url = checked_url(url.strip())
        self._account = CalDavAccount(self._url, user, password, _TIMEOUT_SECONDS)
        self.remote: RemoteCalendar
        self.is_new = False

    def open(self, last_used: str | None) -> None:
        """The calendar that the URL names, or else the account's `memcal`, made if missing."""
        found, path = self._account.collections(), _path(self._url)
        if named := [calendar for calendar in found if calendar.path == path]:
            self.remote = named[0]
            if self.remote.url != last_used:
                self._refuse_if_owners()
            return
        with CALDAV.plain_errors():
            parent = self._account.client.principal().calendar_home_set
        folder, _, last = path.rpartition("/")
        wanted = last if folder == _path(parent.url) else NAME
        ours = [
            calendar
            for calendar in sorted(found, key=lambda calendar: calendar.url != last_used)
            if calendar.path.rpartition("/")[2] == wanted
            or (wanted == NAME and (calendar.url == last_used or calendar.name.casefold() == NAME))
        ]
        self.remote = ours[0] if ours else self._make(parent, wanted)

    def put(self, name: str, text: str, etag: str | None, *, is_new: bool) -> str | None:
        """Returns the new ETag. A server that rewrites what it stores may give none."""
        headers = {"Content-Type": "text/calendar; charset=utf-8"}
        headers |= {"If-None-Match": "*"} if is_new else {"If-Match": etag or "*"}
        new_etag: str | None = self._write("PUT", name, text, headers).headers.get("ETag")
        return new_etag

    def delete(self, name: str, etag: str | None) -> None:
        self._write("DELETE", name, "", {"If-Match": etag or "*"})

    def close(self) -> None:
        self._account.close()

    def _write(self, method: str, name: str, body: str, headers: dict[str, str]) -> Any:
        with CALDAV.plain_errors():
            try:
                url = f"{self.remote.url}/{name}"
                response = self._account.client.request(url, method, body, headers)
            except DAVError as error:
                if error.status != 403:
                    raise
                raise _refused(403) from None
        if response.status == 412:
            raise EditedMeanwhile
        if response.status >= 500:
            raise http.status_error("The calendar server", response.status)
        if response.status >= 300 and (method, response.status) != ("DELETE", 404):
            raise _refused(response.status)
        return response

    def _make(self, parent: Any, last_part: str) -> RemoteCalendar:
        try:
            with CALDAV.plain_errors():
                made = RemoteCalendar(parent.make_calendar(NAME, last_part, ["VEVENT"]), CALDAV)
        except Unreadable:
            raise MemcalError(
                f"The calendar server would not make a calendar. Make one named '{NAME}' "
                "in your calendar app."
            ) from None
        self.is_new = True
        return made

    def _refuse_if_owners(self) -> None:
        names = self.remote.listing(None).etags
        is_ours = not names or any(name.startswith(f"{NAME}-") for name in names)
        if not is_ours and self.remote.name.casefold() != NAME:
            raise MemcalError(
                "The URL in [publish] names a calendar with entries of your own, which memcal "
                f"never writes to. Give the server's address, and it makes one named '{NAME}'."
            )


def _refused(status: int) -> EntryRefused:
    return EntryRefused(
        f"The calendar server refused it (HTTP {status}). Check that the account may write there."
    )


def _path(url: object) -> str:
    return unquote(urlsplit(str(url)).path).rstrip("/")
