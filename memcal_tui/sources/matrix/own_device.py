"""Our own device: publishes its keys, and takes in the room keys that are sent to it over Olm."""

import hashlib
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Struct
from vodozemac import (
    Account,
    AnyOlmMessage,
    Curve25519PublicKey,
    InboundGroupSession,
    Session,
    SessionKey,
)

from memcal_tui.errors import SourceError
from memcal_tui.secrets import Vault
from memcal_tui.sources.matrix import key_state
from memcal_tui.sources.matrix.device_lists import DeviceLists, signed_keys
from memcal_tui.sources.matrix.encodings import from_base64, signed_part
from memcal_tui.sources.matrix.key_state import RoomKey
from memcal_tui.sources.matrix.matrix_api import MatrixApi, Sync
from memcal_tui.sources.matrix.recovery import cross_signed
from memcal_tui.sources.matrix.sign_in import Login

MEGOLM = "m.megolm.v1.aes-sha2"
_OLM = "m.olm.v1.curve25519-aes-sha2"
_KEY_KIND = "signed_curve25519"
_SESSIONS_PER_DEVICE = 8
_SPARE = "sessions"


class _Ciphertext(Struct):
    type: int
    body: str


class _Envelope(Struct):
    algorithm: str
    sender_key: str
    ciphertext: dict[str, _Ciphertext]


class _SharedKey(Struct):
    algorithm: str
    room_id: Annotated[str, msgspec.Meta(max_length=255)]
    session_id: str
    session_key: str


class _Payload(Struct):
    type: str
    sender: str
    recipient: str
    recipient_keys: dict[str, str]
    keys: dict[str, str]
    content: _SharedKey
    sender_device_keys: Any = None


class OwnDevice:
    """Its state commits with the cursor.

    A spare copy in the vault's folder serves when the cursor is lost or restored from a backup:
    other devices go on using their sessions, whatever we have forgotten.
    """

    def __init__(self, api: MatrixApi, login: Login, vault: Vault, sealed: str) -> None:
        self._api, self._vault = api, vault
        self._user, self._id = login.tokens.user_id, login.tokens.device_id
        self._state_key = login.state_key
        self._pickle_key = hashlib.sha256(b"pickle" + login.state_key).digest()
        self.state = key_state.newest([sealed, vault.get_sealed(_SPARE)], self._state_key)
        self._spare_is_behind = False
        if self.state.device_id == self._id:
            self._account = Account.from_pickle(self.state.account, self._pickle_key)
        else:
            self._account = Account()
            self.state.device_id, self.state.published = self._id, False
            self.state.olm_sessions = {}

    def sealed(self) -> str:
        self.state.account = self._account.pickle(self._pickle_key)
        return key_state.seal(self.state, self._state_key)

    def publish(self) -> None:
        if not self.state.published:
            self._upload(self._account.max_number_of_one_time_keys, fallback=True)
            self.state.published = True
            self._keep_spare()

    def cross_sign(self, seed: bytes) -> None:
        signed = {self._user: {self._id: cross_signed(self._device_keys(), seed)}}
        if self._api.post("keys/signatures/upload", signed).get("failures"):
            raise SourceError(
                "The Matrix server refused the signature made with the recovery key. Repair "
                "recovery in your Matrix client, or leave recovery_key_command out."
            )

    def after_commit(self, reply: Sync) -> None:
        """Replace the one-time keys that others have claimed."""
        wanted = self._account.max_number_of_one_time_keys
        missing = wanted - reply.device_one_time_keys_count.get(_KEY_KIND, 0)
        unused = reply.device_unused_fallback_key_types
        fallback = unused is not None and _KEY_KIND not in unused
        if missing > wanted // 5 or fallback:
            self._upload(max(missing, 0), fallback=fallback)
        elif self._spare_is_behind:
            self._keep_spare()

    def receive(self, events: list[Any], devices: DeviceLists, now: float) -> None:
        """Whatever fails a check is dropped."""
        for event in events:
            match event:
                case {"type": "m.room.encrypted", "sender": str(sender), "content": content}:
                    with suppress(KeyError, ValueError, OverflowError, RecursionError):
                        envelope = msgspec.convert(content, _Envelope)
                        payload = msgspec.json.decode(self._decrypt(envelope), type=_Payload)
                        self._take(payload, sender, envelope.sender_key, devices, now)

    def _take(
        self, payload: _Payload, sender: str, curve25519: str, devices: DeviceLists, now: float
    ) -> None:
        shared, ed25519 = payload.content, payload.keys["ed25519"]
        session = InboundGroupSession(SessionKey(shared.session_key))
        vouched = payload.sender_device_keys is not None
        if (
            (payload.type, shared.algorithm) != ("m.room_key", MEGOLM)
            or (payload.sender, payload.recipient) != (sender, self._user)
            or payload.recipient_keys["ed25519"] != self._account.ed25519_key.to_base64()
            or session.session_id != shared.session_id
            or not ed25519
            or (
                vouched and signed_keys(payload.sender_device_keys, sender) != (curve25519, ed25519)
            )
        ):
            raise ValueError("not a room key from this sender for this device")
        name = shared.room_id, shared.session_id
        confirmed = vouched or (curve25519, ed25519) in devices.of(sender)
        held = self.state.room_keys.get(name)
        # Every member has the key, so a later claim to have made it counts for nothing.
        if held is None or (held.unconfirmed_ed25519 and confirmed):
            exported = session.export_at(session.first_known_index)
            assert exported
            self.state.room_keys[name] = RoomKey(
                exported.to_base64(), curve25519, now, sender, "" if confirmed else ed25519
            )

    def _decrypt(self, envelope: _Envelope) -> bytes:
        if envelope.algorithm != _OLM:
            raise ValueError("not Olm")
        ours = envelope.ciphertext[self._account.curve25519_key.to_base64()]
        message = AnyOlmMessage.from_parts(ours.type, from_base64(ours.body))
        pickles = self.state.olm_sessions.get(envelope.sender_key, [])
        session, plain = self._open(envelope.sender_key, message, pickles)
        self.state.olm_sessions.pop(envelope.sender_key, None)
        pickles = [*pickles, session.pickle(self._pickle_key)][-_SESSIONS_PER_DEVICE:]
        self.state.olm_sessions[envelope.sender_key] = pickles
        self._spare_is_behind = True
        return plain

    def _open(
        self, sender_key: str, message: AnyOlmMessage, pickles: list[str]
    ) -> tuple[Session, bytes]:
        """The session that opens it leaves `pickles`, as it has moved on."""
        pre_key = message.to_pre_key()
        for pickle in pickles[::-1]:
            session = Session.from_pickle(pickle, self._pickle_key)
            if pre_key and not session.session_matches(pre_key):
                continue
            try:
                plain = session.decrypt(message)
            except ValueError:
                if pre_key:
                    raise
            else:
                pickles.remove(pickle)
                return session, plain
        if pre_key is None:
            raise ValueError("no Olm session opens it")
        sender = Curve25519PublicKey.from_base64(sender_key)
        return self._account.create_inbound_session(sender, pre_key)

    def _upload(self, count: int, *, fallback: bool) -> None:
        # vodozemac's type stubs leave out fallback keys.
        account: Any = self._account
        account.generate_one_time_keys(count)
        body = {"one_time_keys": self._offered(account.one_time_keys)}
        if fallback:
            account.generate_fallback_key()
            body["fallback_keys"] = self._offered(account.fallback_key, fallback=True)
        if not self.state.published:
            body["device_keys"] = self._signed(self._device_keys())
        # Saved first: no key is offered twice, or before its private half is safe.
        account.mark_keys_as_published()
        self._keep_spare()
        self._api.post("keys/upload", body)

    def _keep_spare(self) -> None:
        self._vault.put_sealed(_SPARE, self.sealed())
        self._spare_is_behind = False

    def _offered(self, keys: dict[str, Curve25519PublicKey], **more: bool) -> dict[str, Any]:
        return {
            f"{_KEY_KIND}:{name}": self._signed({"key": key.to_base64(), **more})
            for name, key in keys.items()
        }

    def _device_keys(self) -> dict[str, Any]:
        keys = {
            f"curve25519:{self._id}": self._account.curve25519_key.to_base64(),
            f"ed25519:{self._id}": self._account.ed25519_key.to_base64(),
        }
        algorithms = [_OLM, MEGOLM]
        return {
            "user_id": self._user,
            "device_id": self._id,
            "algorithms": algorithms,
            "keys": keys,
        }

    def _signed(self, value: dict[str, Any]) -> dict[str, Any]:
        signature = self._account.sign(signed_part(value)).to_base64()
        return value | {"signatures": {self._user: {f"ed25519:{self._id}": signature}}}
