"""The requests that reading Beeper needs. All are GETs, so none sends or marks as read."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Struct, field

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context

Shape = TypeVar("Shape")
Instant = Annotated[datetime, msgspec.Meta(tz=True)]

_REMEDY = "Make a new access token in Beeper's settings, and store that."


class Refused(SourceError):
    """Beeper answered, but would not give this one thing."""

    def __init__(self, status: int) -> None:
        super().__init__(str(http.status_error("Beeper", status, None, _REMEDY)))
        self.status = status


class Participant(Struct, rename="camel"):
    id: str
    full_name: str | None = None
    phone_number: str | None = None
    email: str | None = None
    is_network_bot: bool | None = None


class _Participants(Struct):
    items: list[Participant] = []


class _Preview(Struct):
    id: str = ""


class BeeperChat(Struct, rename="camel"):
    id: str
    title: str = ""
    network: str = ""
    participants: _Participants = field(default_factory=_Participants)
    is_muted: bool | None = None
    last_activity: Instant | None = None
    preview: _Preview | None = None
    message_expiry_seconds: float | None = None
    merge: dict[str, Any] | None = None
    """Set on a chat that only groups others, and has no messages of its own."""
    merged_into: str | None = field(default=None, name="mergedIntoChatID")

    @property
    def name(self) -> str:
        return f"{self.title} ({self.network})" if self.network else self.title

    @property
    def latest(self) -> tuple[float | None, str]:
        """Changes when a message comes."""
        active_at = self.last_activity.timestamp() if self.last_activity else None
        return active_at, self.preview.id if self.preview else ""


class NetworkAccount(Struct):
    network: str | None = None
    status: str = "connected"


class ListPage(Struct, rename="camel"):
    items: list[Any]
    has_more: bool | None = None
    oldest_cursor: str | None = None


class BeeperApi:
    def __init__(self, url: str, context: Context) -> None:
        self._base = f"{url.rstrip('/')}/v1"
        self._client = http.token_client(context)

    def close(self) -> None:
        self._client.close()

    def accounts(self) -> list[NetworkAccount]:
        return _shaped(self._get("accounts"), list[NetworkAccount])

    def chats(self) -> list[BeeperChat]:
        pages = self._pages("chats", "", limit=200)
        return [_shaped(raw, BeeperChat) for page in pages for raw in page.items]

    def busiest_chats(self) -> list[BeeperChat]:
        return _shaped(next(self._pages("chats", "", limit=10)).items, list[BeeperChat])

    def chat(self, chat_id: str) -> BeeperChat:
        """With all its participants, of which a list gives only twenty."""
        return _shaped(self._get(_path(chat_id), maxParticipantCount=-1), BeeperChat)

    def messages(self, chat_id: str, before: str = "") -> Iterator[ListPage]:
        """The newest page first."""
        return self._pages(f"{_path(chat_id)}/messages", before)

    def message(self, chat_id: str, message_id: str) -> Any:
        """None if there is no such message."""
        try:
            return self._get(f"{_path(chat_id)}/messages/{http.segment(message_id)}")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    def _pages(self, path: str, cursor: str, **query: str | int) -> Iterator[ListPage]:
        followed = {cursor, ""}
        while True:
            place = {"cursor": cursor, "direction": "before"} if cursor else {}
            page = _shaped(self._get(path, **query, **place), ListPage)
            cursor = page.oldest_cursor or ""
            if page.has_more and cursor in followed:
                raise SourceError("Beeper lists more than it gives. Restart or update it.")
            yield page
            if not page.has_more:
                return
            followed.add(cursor)

    def _get(self, path: str, **query: str | int) -> Any:
        import httpx

        with http.plain_errors("Beeper", _REMEDY):
            try:
                response = self._client.get(f"{self._base}/{path}", params=query)
            except httpx.ConnectError:
                if not self._base.startswith("http:"):
                    raise
                raise SourceError(
                    "Beeper Desktop is not answering. Start it, and turn on its Desktop API."
                ) from None
            if response.status_code in (400, 403, 404, 500):
                raise Refused(response.status_code)
            response.raise_for_status()
        try:
            return http.json_in(response.content)
        except ValueError:
            raise SourceError("What answered is not Beeper's API. Check `url`.") from None


def _path(chat_id: str) -> str:
    return f"chats/{http.segment(chat_id)}"


def _shaped(raw: Any, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(raw, shape)
    except msgspec.ValidationError as error:
        raise SourceError(
            f"Beeper answered in a form that is not known ({error}). Update Beeper and memcal."
        ) from None
