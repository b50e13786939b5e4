"""The device's session state, and its encrypted form that rides in the cursor."""

import secrets
from contextlib import suppress

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import Struct

from memcal_tui.sources.matrix.encodings import from_base64, to_base64

_MOST_ROOM_KEYS = 2000
_MOST_DEVICES = 2000
_NONCE_BYTES = 12


class RoomKey(Struct, array_like=True):
    """One Megolm session of one room."""

    exported: str
    curve25519: str
    used_at: float
    sender: str = ""
    """Whose it is. A backup or an export does not say."""
    unconfirmed_ed25519: str = ""
    """The signing key that it came with, until that is found to be of the sender's device."""
    seen: dict[int, tuple[bytes, int]] = {}
    """Each message index that was read: a digest of its event's id, and that event's time."""


class KeyState(Struct):
    version: int = 0
    device_id: str = ""
    account: str = ""
    published: bool = False
    olm_sessions: dict[str, list[str]] = {}
    """By the other device's key, the most recently used last."""
    room_keys: dict[tuple[str, str], RoomKey] = {}
    """By room and session."""


def seal(state: KeyState, key: bytes) -> str:
    """Each sealed copy has a higher version than the one before."""
    state.version += 1
    if len(state.room_keys) > _MOST_ROOM_KEYS:
        by_use = sorted(state.room_keys.items(), key=lambda item: item[1].used_at)
        for name, _ in by_use[:-_MOST_ROOM_KEYS]:
            del state.room_keys[name]
    for device in list(state.olm_sessions)[:-_MOST_DEVICES]:
        del state.olm_sessions[device]
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = AESGCM(key).encrypt(nonce, msgspec.msgpack.encode(state), None)
    return f"{state.version}:{to_base64(nonce + sealed)}"


def newest(copies: list[str], key: bytes) -> KeyState:
    """A copy that was sealed under another key, as in another home's backup, is passed over."""
    versions = [copy.partition(":") for copy in copies]
    for _, _, text in sorted(versions, key=lambda parts: (len(parts[0]), parts[0]), reverse=True):
        with suppress(InvalidTag, ValueError):
            data = from_base64(text)
            plain = AESGCM(key).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None)
            return msgspec.msgpack.decode(plain, type=KeyState)
    return KeyState()
