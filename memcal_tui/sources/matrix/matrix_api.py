"""The few calls of Matrix's client API that are needed. Each is a GET and changes nothing."""

import json
import secrets
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct, field

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context

Reply = TypeVar("Reply")

_SERVER = "The Matrix server"
_REMEDY = (
    "Store a new access token, from a sign-in of its own: "
    "one copied from a client can expire within minutes."
)
_PAGE_EVENTS = 500
_ROOM_STATE = ["m.room.name", "m.room.canonical_alias", "m.room.encryption", "m.room.member"]
_EVENTS = {
    # All but what is frequent and says nothing, so that a type unknown today still arrives.
    "not_types": [
        "m.reaction",
        "m.call.*",
        "m.key.*",
        "m.poll.response",
        "m.beacon",
        "org.matrix.msc3381.poll.response",
        "org.matrix.msc3401.*",
        "org.matrix.msc3672.beacon",
    ],
    # Each reply then names its own senders, so that no list of members has to be kept.
    "lazy_load_members": True,
    "include_redundant_members": True,
}


class Events(Struct):
    events: list[Any] = []
    limited: bool = False
    prev_batch: str | None = None


class Summary(Struct):
    heroes: list[str] | None = field(name="m.heroes", default=None)


class RoomUpdate(Struct):
    state: Events = field(default_factory=Events)
    timeline: Events = field(default_factory=Events)
    summary: Summary = field(default_factory=Summary)


class Rooms(Struct):
    join: dict[str, RoomUpdate] = {}
    leave: dict[str, RoomUpdate] = {}


class Sync(Struct):
    next_batch: str
    rooms: Rooms = field(default_factory=Rooms)
    account_data: Events = field(default_factory=Events)

    @property
    def has_news(self) -> bool:
        changed = any(
            room.timeline.events or room.state.events for room in self.rooms.join.values()
        )
        return changed or bool(self.rooms.leave or self.account_data.events)


class EventPage(Struct):
    chunk: list[Any] = []
    state: list[Any] = []
    end: str | None = None


REFUSED = EventPage()


class _Account(Struct):
    user_id: str


class _Joined(Struct):
    joined_rooms: list[str]


class _Limit(Struct):
    retry_after_ms: float


class MatrixApi:
    def __init__(self, url: str, context: Context) -> None:
        self._base = f"{url.rstrip('/')}/_matrix/client/v3"
        self._timeout = context.timeout
        self._client = http.token_client(context)

    def close(self) -> None:
        self._client.close()

    @cached_property
    def user(self) -> str:
        return self._get("account/whoami", _Account).user_id

    def joined(self) -> list[str]:
        return self._get("joined_rooms", _Joined).joined_rooms

    def sync(self, since: str, events: int, hold: float = 0) -> Sync:
        """At most `events` of each room. The server may `hold` its reply until there is news."""
        nothing = {"not_types": ["*"]}
        wanted = {
            # Synapse answers a repeated request from a cache, with no later news. This one is new.
            "presence": {"not_types": ["*", secrets.token_hex(4)]},
            "account_data": {"types": ["m.push_rules"]},
            "room": {
                "timeline": _EVENTS | {"limit": events},
                "state": _EVENTS | {"types": _ROOM_STATE},
                "ephemeral": nothing,
                "account_data": nothing,
            },
        }
        query = {"filter": json.dumps(wanted), "timeout": int(hold * 1000), "since": since}
        # Without `offline`, every sync would show the owner as online. A first sync is slow.
        patience = self._timeout + hold if since else self._timeout * 4
        return self._get("sync", Sync, query | {"set_presence": "offline"}, patience)

    def page(self, room: str, direction: str, start: str, stop: str | None = None) -> EventPage:
        """`REFUSED` if the owner may not see it."""
        query = {"dir": direction, "from": start, "to": stop, "limit": _PAGE_EVENTS}
        query["filter"] = json.dumps(_EVENTS)
        return self._get(f"rooms/{quote(room, '')}/messages", EventPage, query, hidden=REFUSED)

    def event(self, room: str, event_id: str) -> dict[str, Any]:
        """Empty for one that the owner may not see."""
        path = f"rooms/{quote(room, '')}/event/{quote(event_id, '').replace('.', '%2E')}"
        return self._get(path, dict[str, Any], hidden={})

    def _get(
        self,
        path: str,
        shape: type[Reply],
        query: dict[str, Any] | None = None,
        patience: float | None = None,
        hidden: Reply | None = None,
    ) -> Reply:
        given = {key: value for key, value in (query or {}).items() if value not in (None, "")}
        with http.plain_errors(_SERVER, _REMEDY):
            response = self._client.get(
                f"{self._base}/{path}", params=given, timeout=patience or self._timeout
            )
            # Only Matrix's own refusal counts: a proxy's may be gone next time.
            refused = response.status_code in (400, 403, 404) and b'"M_' in response.content
            if hidden is not None and refused:
                return hidden
            if response.status_code == 429 and b"retry_after_ms" in response.content:
                pause = _decoded(response.content, _Limit).retry_after_ms / 1000
                raise http.status_error(_SERVER, 429, pause)
            response.raise_for_status()
        return _decoded(response.content, shape)


def _decoded(body: bytes, shape: type[Reply]) -> Reply:
    try:
        # Unlike msgspec, json reads a lone surrogate, which any sender can put in an event.
        return msgspec.convert(json.loads(body), shape)
    except (ValueError, RecursionError):
        raise SourceError(
            f"{_SERVER} sent something other than Matrix. Check that url is the homeserver's "
            "own address, which a Matrix client shows in its settings."
        ) from None
