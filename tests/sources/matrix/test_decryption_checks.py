"""The checks on keys and messages, with senders that a real client would not be."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vodozemac import Account, InboundGroupSession

from memcal_tui.sources.matrix import key_state
from memcal_tui.sources.matrix.matrix_api import Sync
from memcal_tui.sources.matrix.recovery import ExportedKey
from tests.support.matrix_devices import JORDAN, ROOM, SAM, Devices, device_of


@pytest.fixture
def world(tmp_path):
    return Devices(tmp_path)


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
