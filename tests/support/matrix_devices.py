"""Matrix devices that share keys and encrypt events, with no server."""

import json
from types import SimpleNamespace

from vodozemac import Account, Curve25519PublicKey, GroupSession

from memcal_tui.secrets import Vault
from memcal_tui.sources.matrix.decryption import Decryptor
from memcal_tui.sources.matrix.device_lists import DeviceLists
from memcal_tui.sources.matrix.encodings import signed_part, to_base64
from memcal_tui.sources.matrix.old_keys import OldKeys
from memcal_tui.sources.matrix.own_device import MEGOLM, OwnDevice
from memcal_tui.sources.matrix.room_events import Room, RoomReader
from memcal_tui.sources.matrix.sign_in import Login

ME, JORDAN, SAM, ROOM = "@me:x", "@jordan:x", "@sam:x", "!room:x"


def device_of(user, account):
    keys = {"curve25519:D": account.curve25519_key, "ed25519:D": account.ed25519_key}
    device = {"user_id": user, "device_id": "D"}
    device["keys"] = {name: key.to_base64() for name, key in keys.items()}
    signature = account.sign(signed_part(device)).to_base64()
    return device | {"signatures": {user: {"ed25519:D": signature}}}


class Devices:
    """Our device, Jordan's and Sam's, and what a server would hold for them."""

    def __init__(self, folder):
        self.accounts = {JORDAN: Account(), SAM: Account()}
        self.listed = {user: {"D": device_of(user, self.accounts[user])} for user in self.accounts}
        self.uploads, self.waiting, self.exported = [], {}, {}
        self.group = GroupSession()
        self.session_key = self.group.session_key
        login = Login("", "", SimpleNamespace(user_id=ME, device_id="M"), bytes(32))
        self.device = OwnDevice(self, login, Vault(folder / "vault"), "")
        self.device.publish()
        self.one_time_keys = list(self.uploads[0]["one_time_keys"].values())

    def post(self, _path, body):
        self.uploads.append(body)

    def device_keys(self, _users):
        return self.listed

    def members(self, _room):
        return dict.fromkeys(self.accounts, "")

    def share(self, user=JORDAN, **changes):
        account, ours = self.accounts[user], self.uploads[0]["device_keys"]["keys"]
        keys = ours["curve25519:M"], self.one_time_keys.pop()["key"]
        olm = account.create_outbound_session(*map(Curve25519PublicKey.from_base64, keys))
        key = {"algorithm": MEGOLM, "room_id": ROOM, "session_id": self.group.session_id}
        payload = {
            "type": "m.room_key",
            "sender": user,
            "recipient": ME,
            "recipient_keys": {"ed25519": ours["ed25519:M"]},
            "keys": {"ed25519": account.ed25519_key.to_base64()},
            "content": key | {"session_key": self.session_key.to_base64()},
        }
        kind, body = olm.encrypt(json.dumps(payload | changes).encode()).to_parts()
        content = {
            "algorithm": "m.olm.v1.curve25519-aes-sha2",
            "sender_key": account.curve25519_key.to_base64(),
            "ciphertext": {keys[0]: {"type": kind, "body": to_base64(body)}},
        }
        event = {"type": "m.room.encrypted", "sender": user, "content": content}
        self.device.receive([event], DeviceLists(self), 0)

    def event(self, name="$1", room=ROOM, kind="m.room.message", **content):
        payload = {"type": kind, "room_id": room, "content": content or {"body": "hi"}}
        ciphertext = self.group.encrypt(json.dumps(payload).encode()).to_base64()
        sealed = {"algorithm": MEGOLM, "session_id": self.group.session_id}
        event = {"event_id": name, "type": "m.room.encrypted", "sender": JORDAN}
        return event | {"origin_server_ts": 1000, "content": sealed | {"ciphertext": ciphertext}}

    def decryptor(self):
        keys, old = self.device.state.room_keys, OldKeys(self, b"", self.exported)
        return Decryptor(keys, self.waiting, DeviceLists(self), old, 0)

    def read(self, *events, past=False):
        reader = RoomReader(ROOM, Room(), ME, {}, lambda *_: {}, self.decryptor())
        batch = reader.batch(list(events), past=past)
        return [message.text for message in batch.messages], " ".join(batch.set_aside)
