"""Decrypts room events with the checks that Matrix requires, and lists those that lack a key."""

import hashlib
from typing import Annotated, Any

import msgspec
from msgspec import Struct
from vodozemac import ExportedSessionKey, InboundGroupSession, MegolmMessage

from memcal_tui.clock import DAY
from memcal_tui.sources import http
from memcal_tui.sources.matrix.device_lists import DeviceLists
from memcal_tui.sources.matrix.key_state import RoomKey
from memcal_tui.sources.matrix.old_keys import OldKeys
from memcal_tui.sources.matrix.own_device import MEGOLM
from memcal_tui.sources.matrix.room_events import Event

_MOST_WAITING = 2000
_BACKUP_LOOKUPS = 50


class UndecryptedEvent(Struct, array_like=True):
    """An event whose key has not come."""

    room: str
    session: str
    index: int
    sent_at: float
    backup_edition: str
    """The key backup as it was when it lacked the key."""
    told: bool
    """Its hole is open, or it is history and needs none."""


class _Encrypted(Struct):
    algorithm: str
    session_id: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9+/]{43}\Z")]
    ciphertext: str


class _Payload(Struct):
    type: str
    room_id: str
    content: dict[str, Any]


class Decryptor:
    """Serves one sync. It keeps `keys` and `waiting`, by event id, up to date."""

    def __init__(
        self,
        keys: dict[tuple[str, str], RoomKey],
        waiting: dict[str, UndecryptedEvent],
        devices: DeviceLists,
        old_keys: OldKeys,
        now: float,
    ) -> None:
        self._keys, self._waiting, self._now = keys, waiting, now
        self._devices, self._old_keys = devices, old_keys

    def open(self, room: str, event: Event, past: bool) -> tuple[str, dict[str, Any]] | None:
        """Its type and content, or None until its key comes. A failed check is a ValueError."""
        encrypted = msgspec.convert(event.content, _Encrypted)
        if encrypted.algorithm != MEGOLM:
            raise ValueError("it is encrypted in an unknown way")
        message = MegolmMessage.from_base64(encrypted.ciphertext)
        index = message.message_index()
        key = self._key(room, encrypted.session_id, index)
        if key is None:
            edition = self._old_keys.edition
            missing = UndecryptedEvent(
                room, encrypted.session_id, index, event.time, edition, told=past
            )
            self._waiting.setdefault(event.event_id, missing)
            return None
        self._waiting.pop(event.event_id, None)
        decrypted = _session(key.exported).decrypt(message)
        try:
            payload = msgspec.convert(http.json_in(decrypted.plaintext), _Payload)
        except ValueError:
            raise ValueError("what it encrypts is not an event") from None
        if payload.room_id != room:
            raise ValueError("it was encrypted for another room")
        key.sender = key.sender or self._devices.owner(key.curve25519, room, event.sender)
        if key.sender not in ("", event.sender):
            raise ValueError("it was encrypted by someone other than its sender")
        _note_use(key, index, event, past)
        key.used_at = max(key.used_at, min(event.time, self._now))
        return payload.type, payload.content

    def forget(self, event_id: str) -> None:
        self._waiting.pop(event_id, None)

    def openable(self) -> dict[str, list[str]]:
        """By room, oldest first: the waiting events whose key has come."""
        found: dict[str, list[str]] = {}
        asked: set[tuple[str, str]] = set()
        for event_id, event in sorted(self._waiting.items(), key=lambda item: -item[1].sent_at):
            name, edition = (event.room, event.session), self._old_keys.edition
            if event.backup_edition != edition and (name in asked or len(asked) < _BACKUP_LOOKUPS):
                asked.add(name)
                event.backup_edition = edition
                self._key(*name, event.index)
            if not (held := self._keys.get(name)):
                continue
            if held.used_at > self._now - DAY:
                self._confirm(held)
            if not held.unconfirmed_ed25519 and _opens(held, event.index):
                found.setdefault(event.room, []).insert(0, event_id)
        return found

    def trim(self) -> None:
        if len(self._waiting) > _MOST_WAITING:
            told = [event_id for event_id, waiting in self._waiting.items() if waiting.told]
            told.sort(key=lambda event_id: self._waiting[event_id].sent_at)
            for event_id in told[:-_MOST_WAITING]:
                del self._waiting[event_id]

    def _key(self, room: str, session_id: str, index: int) -> RoomKey | None:
        """One that opens this index. Any better key that is found on the way is kept."""
        name = room, session_id
        if (held := self._keys.get(name)) and not self._confirm(held):
            held = None
        if held and _opens(held, index):
            return held
        for old in self._old_keys.find(room, session_id):
            try:
                session = _session(old.session_key)
            except ValueError:
                continue
            if session.session_id != session_id:
                continue
            if held is None:
                held = self._keys[name] = RoomKey(old.session_key, old.sender_key, 0)
            elif session.first_known_index < _session(held.exported).first_known_index:
                held.exported = old.session_key
            if session.first_known_index <= index:
                return held
        return None

    def _confirm(self, key: RoomKey) -> bool:
        """The sender's server may have been out of reach when the key came."""
        claimed = key.unconfirmed_ed25519
        if claimed and (key.curve25519, claimed) in self._devices.of(key.sender):
            key.unconfirmed_ed25519 = ""
        return not key.unconfirmed_ed25519


def _session(exported: str) -> InboundGroupSession:
    return InboundGroupSession.import_session(ExportedSessionKey(exported))


def _opens(key: RoomKey, index: int) -> bool:
    return _session(key.exported).first_known_index <= index


def _note_use(key: RoomKey, index: int, event: Event, past: bool) -> None:
    digest = hashlib.blake2b(event.event_id.encode(), digest_size=8).digest()
    use = digest, max(0, min(event.origin_server_ts, 2**53))
    first = key.seen.setdefault(index, use)
    # History is read backwards, so there an original can come after its copy.
    if first != use and not (past and use[1] < first[1]):
        raise ValueError("it repeats an earlier message")
    key.seen[index] = use
