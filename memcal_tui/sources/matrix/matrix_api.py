"""The few calls of Matrix's client API that are needed. None changes anything but our device."""

import json
import secrets
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

import msgspec
from msgspec import Struct, field

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context
from memcal_tui.sources.matrix.room_timers import BRIDGE_TIMER, RETENTION

if TYPE_CHECKING:
    import httpx

Reply = TypeVar("Reply")
_Write = Literal["keys/upload", "keys/signatures/upload", "logout"]

SERVER = "The Matrix server"
_PAGE_EVENTS = 500
_ROOM_STATE = ["m.room.name", "m.room.canonical_alias", "m.room.encryption", "m.room.member"]
_ROOM_STATE += [RETENTION, BRIDGE_TIMER]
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
    to_device: Events = field(default_factory=Events)
    device_one_time_keys_count: dict[str, int] = {}
    device_unused_fallback_key_types: list[str] | None = None

    @property
    def has_news(self) -> bool:
        changed = any(
            room.timeline.events or room.state.events for room in self.rooms.join.values()
        )
        # Keys must end a wait: asking for what follows them makes the server delete them.
        others = self.rooms.leave or self.account_data.events or self.to_device.events
        return changed or bool(others)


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


class _Expiry(Struct):
    soft_logout: bool = False


class _Members(Struct):
    joined: dict[str, dict[str, Any]] = {}


class _Devices(Struct):
    device_keys: dict[str, dict[str, Any]] = {}


class MatrixSignIn(Protocol):
    remedy: str

    def token(self) -> str: ...

    def renew(self, refused: str, *, device_remains: bool) -> bool:
        """Whether there is now another token to try."""


class GivenToken:
    remedy = (
        "Store a new access token, or set user and sign in with a password: "
        "a token copied from a client can expire within minutes."
    )

    def __init__(self, token: str) -> None:
        self._token = token.strip()

    def token(self) -> str:
        return self._token

    def renew(self, refused: str, *, device_remains: bool) -> bool:
        return False


class MatrixApi:
    def __init__(self, url: str, context: Context, sign_in: MatrixSignIn) -> None:
        self._base = f"{url}/_matrix/client/v3"
        self._sign_in = sign_in
        self._timeout = context.timeout
        self._client = http.client(context)

    def close(self) -> None:
        self._client.close()

    @cached_property
    def user(self) -> str:
        return self._call("account/whoami", _Account).user_id

    def joined(self) -> list[str]:
        return self._call("joined_rooms", _Joined).joined_rooms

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
        return self._call("sync", Sync, query | {"set_presence": "offline"}, patience)

    def page(self, room: str, direction: str, start: str, stop: str | None = None) -> EventPage:
        """`REFUSED` if the owner may not see it."""
        query = {"dir": direction, "from": start, "to": stop, "limit": _PAGE_EVENTS}
        query["filter"] = json.dumps(_EVENTS)
        return self._call(f"rooms/{http.segment(room)}/messages", EventPage, query, hidden=REFUSED)

    def event(self, room: str, event_id: str) -> dict[str, Any]:
        """Empty for one that the owner may not see."""
        path = f"rooms/{http.segment(room)}/event/{http.segment(event_id)}"
        return self._call(path, dict[str, Any], hidden={})

    def room_state(self, room: str) -> list[Any]:
        return self._call(f"rooms/{http.segment(room)}/state", list[Any], hidden=[])

    def members(self, room: str) -> dict[str, str]:
        """Each member's id and name."""
        path = f"rooms/{http.segment(room)}/joined_members"
        joined = self._call(path, _Members, hidden=_Members()).joined
        return {user: str(member.get("display_name") or user) for user, member in joined.items()}

    def account_data(self, name: str) -> dict[str, Any]:
        path = f"user/{http.segment(self.user)}/account_data/{http.segment(name)}"
        return self._call(path, dict[str, Any], hidden={})

    def key_backup(self) -> dict[str, Any]:
        return self._call("room_keys/version", dict[str, Any], hidden={})

    def backed_up_key(self, version: str, room: str, session: str) -> dict[str, Any]:
        path = f"room_keys/keys/{http.segment(room)}/{http.segment(session)}"
        return self._call(path, dict[str, Any], {"version": version}, hidden={})

    def device_keys(self, users: list[str]) -> dict[str, dict[str, Any]]:
        query = {"device_keys": {user: [] for user in users}, "timeout": 5000}
        return self._call("keys/query", _Devices, body=query, hidden=_Devices()).device_keys

    def post(self, path: _Write, body: dict[str, Any]) -> dict[str, Any]:
        return self._call(path, dict[str, Any], body=body)

    def _call(
        self,
        path: str,
        shape: type[Reply],
        query: dict[str, Any] | None = None,
        patience: float | None = None,
        hidden: Reply | None = None,
        body: dict[str, Any] | None = None,
    ) -> Reply:
        given = {key: value for key, value in (query or {}).items() if value not in (None, "")}

        def send(token: str) -> "httpx.Response":
            return self._client.request(
                "GET" if body is None else "POST",
                f"{self._base}/{path}",
                params=given,
                json=body,
                headers={b"Authorization": b"Bearer " + token.encode()},
                timeout=patience or self._timeout,
            )

        with http.plain_errors(SERVER, self._sign_in.remedy):
            response = send(token := self._sign_in.token())
            # The token that another process has stored meanwhile may have expired too.
            for _ in range(2):
                if response.status_code != 401 or b"M_UNKNOWN_TOKEN" not in response.content:
                    break
                soft = decoded(response.content, _Expiry).soft_logout
                if not self._sign_in.renew(token, device_remains=soft):
                    break
                response = send(token := self._sign_in.token())
            # Only Matrix's own refusal counts: a proxy's may be gone next time.
            refused = response.status_code in (400, 403, 404) and b'"M_' in response.content
            if hidden is not None and refused:
                return hidden
            raise_for_status(response)
        return decoded(response.content, shape)


def raise_for_status(response: "httpx.Response") -> None:
    if response.status_code == 429 and b"retry_after_ms" in response.content:
        pause = decoded(response.content, _Limit).retry_after_ms / 1000
        raise http.status_error(SERVER, 429, pause)
    response.raise_for_status()


def decoded(body: bytes, shape: type[Reply]) -> Reply:
    try:
        return msgspec.convert(http.json_in(body), shape)
    except ValueError:
        raise SourceError(
            f"{SERVER} sent something other than Matrix. Check that url is the homeserver's "
            "own address, which a Matrix client shows in its settings."
        ) from None
