"""The checks on keys and messages, with senders that a real client would not be."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vodozemac import Account, Curve25519PublicKey, GroupSession, InboundGroupSession

from memcal_tui.secrets import Vault
from memcal_tui.sources.matrix import key_state
from memcal_tui.sources.matrix.decryption import Decryptor
from memcal_tui.sources.matrix.device_lists import DeviceLists
from memcal_tui.sources.matrix.encodings import signed_part, to_base64
from memcal_tui.sources.matrix.matrix_api import Sync
from memcal_tui.sources.matrix.old_keys import OldKeys
from memcal_tui.sources.matrix.own_device import MEGOLM, OwnDevice
from memcal_tui.sources.matrix.recovery import ExportedKey
from memcal_tui.sources.matrix.room_events import Room, RoomReader
from memcal_tui.sources.matrix.sign_in import Login

ME, JORDAN, SAM, ROOM = "@me:x", "@jordan:x", "@sam:x", "!room:x"


def device_of(user, account):
    keys = {"curve25519:D": account.curve25519_key, "ed25519:D": account.ed25519_key}
    device = {"user_id": user, "device_id": "D"}
    device["keys"] = {name: key.to_base64() for name, key in keys.items()}
    signature = account.sign(signed_part(device)).to_base64()
    return device | {"signatures": {user: {"ed25519:D": signature}}}


class World:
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


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.mark.parametrize(
    "changes",
    [
        {"sender": SAM},
        {"recipient": SAM},
        {"recipient_keys": {"ed25519": "other"}},
        {"keys": {"ed25519": "other"}},
        {"keys": {"ed25519": ""}},
        {"type": "m.forwarded_room_key"},
        {"sender_device_keys": device_of(JORDAN, Account())},
        {"content": []},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_key_that_fails_a_check_is_not_used_and_a_good_one_still_is(world, changes):
    event = world.event()
    world.share(**changes)
    assert (world.read(event), world.decryptor().openable()) == (([], ""), {})
    world.share()
    assert world.decryptor().openable() == {ROOM: ["$1"]}
    assert (world.read(event), world.waiting) == ((["hi"], ""), {})


def test_a_key_waits_until_its_device_is_listed_or_vouches_for_itself(world):
    listed, world.listed = world.listed, {}
    world.share()
    assert world.read(world.event()) == ([], "")
    world.listed = listed
    assert world.decryptor().openable() == {ROOM: ["$1"]}
    world.listed, world.device.state.room_keys = {}, {}
    world.share(sender_device_keys=listed[JORDAN]["D"])
    assert world.read(world.event()) == (["hi"], "")


@pytest.mark.parametrize("exported", [False, True])
def test_another_sender_another_room_and_a_replay_are_set_aside(world, exported):
    if exported:
        key = InboundGroupSession(world.session_key).export_at(0).to_base64()
        made_by = world.accounts[JORDAN].curve25519_key.to_base64()
        world.exported[ROOM, world.group.session_id] = ExportedKey(key, made_by)
    else:
        world.share()
        world.share(SAM)
    event = world.event()
    for words, wrong in [
        ("other than its sender", event | {"sender": SAM}),
        ("another room", world.event(room="!other:x")),
    ]:
        texts, why = world.read(wrong)
        assert not texts and words in why
    assert world.read(event) == world.read(event) == (["hi"], "")
    world.device.state = key_state.newest([world.device.sealed()], bytes(32))
    texts, why = world.read(event | {"event_id": "$copy", "origin_server_ts": 2000})
    assert not texts and "repeats" in why


def test_an_encrypted_message_takes_no_plain_edit_and_no_encrypted_redaction(world):
    world.share()
    edit = {"m.new_content": {"body": "forged"}}
    edit["m.relates_to"] = {"rel_type": "m.replace", "event_id": "$1"}
    original = world.event()
    plain = original | {"event_id": "$2", "type": "m.room.message", "content": edit}
    redaction = world.event("$3", kind="m.room.redaction", redacts="$1")
    bundled = original | {"unsigned": {"m.relations": {"m.replace": plain}}}
    assert world.read(bundled, plain, redaction) == (["hi"], "")


def test_claimed_keys_are_replaced_by_new_ones(world):
    world.device.after_commit(Sync("", device_one_time_keys_count={"signed_curve25519": 50}))
    world.device.after_commit(Sync("", device_unused_fallback_key_types=[]))
    first, second = world.uploads
    assert len(second["one_time_keys"]) == 50
    for kind in ("one_time_keys", "fallback_keys"):
        assert second[kind] and not first[kind].keys() & second[kind].keys()


def test_the_state_is_unreadable_without_its_key(world):
    world.share()
    sealed = world.device.sealed()
    assert key_state.newest([sealed, ""], bytes(32)).room_keys
    assert not key_state.newest([sealed, "9:damaged"], b"k" * 32).room_keys


def test_a_malformed_event_harms_no_other(world):
    world.share()
    good = world.event()

    @given(st.sampled_from(sorted(good["content"])), st.text() | st.none() | st.just("A" * 9000))
    def check(field, value):
        odd = good | {"event_id": "$odd", "content": good["content"] | {field: value}}
        texts, why = world.read(odd, good)
        assert texts == ["hi"] and why

    check()
