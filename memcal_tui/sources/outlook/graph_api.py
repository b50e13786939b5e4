"""The requests that reading Outlook's calendars needs. All are GETs."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec
from msgspec import Struct, field

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context
from memcal_tui.sources.oauth.access_tokens import AccessTokens
from memcal_tui.sources.outlook.graph_events import FIELDS, EmailAddress, GraphTime

Shape = TypeVar("Shape")
Window = tuple[float, float]

_WHAT = "Microsoft Graph"
_PAGE_EVENTS = 200
_MOST_PAGES = 5000
_PAUSES, _LONGEST_PAUSE_SECONDS = 3, 30
"""A longer or further wait is left to the engine, which names the source as failing meanwhile."""
_LOST_STATE = ("syncstatenotfound", "syncstateinvalid", "resyncrequired")
_EXCEPTIONS = "exceptionOccurrences"


class GraphDenied(SourceError):
    """Graph answered, but would not give this one thing."""

    def __init__(self, status: int, code: str) -> None:
        super().__init__(f"{_WHAT} refused (HTTP {status}{f', {code}' * code.isalnum()}).")
        self.status = status


class DeltaLost(GraphDenied):
    """The link is no longer known, and the calendar must be listed afresh."""


class GraphCalendar(Struct, rename="camel"):
    id: str
    name: str | None = None
    owner: EmailAddress | None = None
    can_edit: bool | None = None
    is_default_calendar: bool | None = None

    @property
    def path(self) -> str:
        return "me" if self.is_default_calendar else f"me/calendars/{http.segment(self.id)}"


class GraphPage(Struct):
    value: list[dict[str, Any]]
    next_link: str | None = field(name="@odata.nextLink", default=None)
    delta_link: str | None = field(name="@odata.deltaLink", default=None)


class _Instance(Struct):
    start: GraphTime
    type: str | None = None


class GraphApi:
    def __init__(self, url: str, tokens: AccessTokens, context: Context) -> None:
        self._base, self._tokens, self._context = f"{url.rstrip('/')}/", tokens, context
        self._client = http.client(context)

    def close(self) -> None:
        self._client.close()

    def calendars(self) -> list[GraphCalendar]:
        try:
            return _shaped(self._all(f"{self._base}me/calendars"), list[GraphCalendar])
        except GraphDenied as denied:
            raise SourceError(
                f"{denied} The account needs an Outlook mailbox, and the app the permission "
                f"Calendars.Read. {self._tokens.remedy}"
            ) from None

    def first_link(self, calendar: GraphCalendar, window: Window) -> str:
        return f"{self._base}{calendar.path}/calendarView/delta?{_within(window)}"

    def pages(self, link: str) -> Iterator[GraphPage]:
        for _ in range(_MOST_PAGES):
            page = _shaped(self._get(self._checked(link)), GraphPage)
            # Before it can be saved in a cursor.
            self._checked(page.next_link or page.delta_link or link)
            yield page
            if not page.next_link:
                return
            link = page.next_link
        raise SourceError(f"{_WHAT} gave pages without end. It will be tried again.")

    def event(self, calendar: GraphCalendar, event_id: str) -> dict[str, Any] | None:
        """With all the exceptions of a series, inside any window or not. None if it is gone."""
        select = f"$select={','.join(FIELDS)}"
        url = f"{self._url_of(calendar, event_id)}?{select}"
        try:
            event = _shaped(self._get(url), dict[str, Any])
            if event.get("recurrence"):
                # Graph promises these only of a series, and `originalStart` only if selected.
                whole = f"{url},cancelledOccurrences,{_EXCEPTIONS}&$expand={_EXCEPTIONS}({select})"
                event = _shaped(self._get(whole), dict[str, Any])
        except GraphDenied as denied:
            if denied.status == 404:
                return None
            raise
        if more := event.get(f"{_EXCEPTIONS}@odata.nextLink"):
            event[_EXCEPTIONS] = [*event.get(_EXCEPTIONS, ()), *self._all(str(more))]
        return event

    def regular_starts(
        self, calendar: GraphCalendar, series_id: str, window: Window
    ) -> list[datetime]:
        url = f"{self._url_of(calendar, series_id)}/instances?{_within(window)}&$select=start,type"
        instances = _shaped(self._all(url), list[_Instance])
        return [instance.start.instant for instance in instances if instance.type == "occurrence"]

    def _checked(self, link: str) -> str:
        """The token goes with every request."""
        if not link.startswith(self._base):
            raise SourceError(f"{_WHAT} gave a link to another address, which was not followed.")
        return link

    def _url_of(self, calendar: GraphCalendar, event_id: str) -> str:
        return f"{self._base}{calendar.path}/events/{http.segment(event_id)}"

    def _all(self, link: str) -> list[dict[str, Any]]:
        return [item for page in self.pages(link) for item in page.value]

    def _get(self, url: str) -> Any:
        pauses = 0
        while True:
            try:
                return self._tokens.using(lambda token: self._send(url, token))
            except SourceError as error:
                wait, pauses = error.retry_after, pauses + 1
                is_short = wait is not None and wait <= _LONGEST_PAUSE_SECONDS
                if not is_short or pauses > _PAUSES or self._context.interrupt.wait(wait):
                    raise

    def _send(self, url: str, token: str) -> Any:
        headers = {
            b"Authorization": b"Bearer " + token.encode(),
            b"Prefer": b"odata.maxpagesize=%d" % _PAGE_EVENTS,
        }
        with http.plain_errors(_WHAT, self._tokens.remedy):
            response = self._client.get(url, headers=headers)
            status, body = response.status_code, _decoded(response.content)
            match body:
                # Only Graph's own refusal counts: a proxy's 404 is no sign of a deletion.
                case {"error": {"code": str(code)}} if status in (400, 403, 404, 410):
                    is_lost = status == 410 or code.lower() in _LOST_STATE
                    raise (DeltaLost if is_lost else GraphDenied)(status, code[:60])
            if status == 410:
                raise DeltaLost(status, "")
            response.raise_for_status()
        return body


def _within(window: Window) -> str:
    start, end = (f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}" for at in window)
    return urlencode({"startDateTime": start, "endDateTime": end})


def _decoded(body: bytes) -> Any:
    try:
        return http.json_in(body)
    except ValueError:
        return None


def _shaped(value: Any, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError:
        raise SourceError(
            f"{_WHAT} sent something other than a calendar. Check the network, and any url."
        ) from None
