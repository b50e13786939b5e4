"""A published calendar: an ICS or webcal link."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context, Source, read_settings
from memcal_tui.sources.calendar.calendar_reader import CalendarReader
from memcal_tui.sources.files.content_lines import check_size
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Cursor, withdrawal

if TYPE_CHECKING:
    import httpx

_WHAT = "The calendar feed"
_REMEDY = "Its link may have been reset: copy it again from the calendar's sharing settings."
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_DOWNLOAD_TIMEOUTS = 10
"""A download may last as long as this many time-outs, so that a trickle cannot last for ever."""


class _Settings(Struct, forbid_unknown_fields=True):
    url: str | None = None
    """Only for a public feed. A private link is the source's secret."""


class FeedSource(Source):
    secret_name = "url"

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        super().__init__(settings, context)
        self._public_url = read_settings(settings, _Settings, context.name).url
        self._private_url = cache(context.secret)

    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        url, clock = self._url(), self.context.clock
        # Another link, or another idea of who the owner is, needs a fresh reading.
        reading_of = sha256(repr((url, sorted(self.context.me))).encode()).hexdigest()[:16]
        conditions = cursor["conditions"] if cursor.get("reading_of") == reading_of else {}
        with self._response(url, conditions) as response:
            if response.status_code == 304:
                return
            options = ReadOptions(clock.zone, clock.now(), self.context.me)
            reading = CalendarReader(self._body(response), options, _WHAT)
        known = cursor.get("uids", [])
        reading.check_replaces(known, "remove this source")
        reading.keep_uids(cursor.get("identities", {}))
        for batch in reading.batches(told=cursor.get("unreadable")):
            for message in batch.messages:
                message.current = True
            yield batch
        headers = response.headers
        yield Batch(
            [withdrawal(uid) for uid in known if uid not in reading.uids],
            cursor={
                "reading_of": reading_of,
                "conditions": {
                    ask: headers[got] for got, ask in _VALIDATORS.items() if got in headers
                },
                "uids": sorted(reading.uids),
                "identities": reading.identities,
                "unreadable": reading.unreadable,
            },
            all_uids=None if "uids" in cursor else sorted(reading.uids),
        )

    def check(self) -> str:
        with self._response(self._url(), {}) as response:
            opening = next(response.iter_bytes(1024), b"")
        if b"BEGIN:VCALENDAR" not in opening.upper():
            raise SourceError(f"{_WHAT} is not an iCalendar. Use the link that ends in .ics.")
        return f"Would read the calendar published at {response.url.host}."

    def _url(self) -> str:
        url = (self._public_url or self._private_url()).strip()
        return re.sub(r"(?i)^webcals?://", "https://", url)

    @contextmanager
    def _response(self, url: str, headers: dict[str, str]) -> Iterator["httpx.Response"]:
        with (
            http.plain_errors(_WHAT, _REMEDY),
            http.client(self.context) as client,
            client.stream("GET", url, headers=headers) as response,
        ):
            if not (headers and response.status_code == 304):
                response.raise_for_status()
            yield response

    def _body(self, response: "httpx.Response") -> bytes:
        deadline = time.monotonic() + self.context.timeout * _DOWNLOAD_TIMEOUTS
        body = bytearray()
        for part in response.iter_bytes():
            body += part
            check_size(len(body))
            if time.monotonic() > deadline:
                raise http.connection_error(_WHAT, TimeoutError())
        return bytes(body)
