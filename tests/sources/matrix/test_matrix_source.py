import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import SourceError
from memcal_tui.sources.chat_messages import UNSHOWN
from memcal_tui.sources.matrix import matrix_api, matrix_source
from memcal_tui.sources.matrix.room_events import Room, RoomReader
from tests.support.matrix import matrix_account, synapse


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with synapse(tmp_path_factory.mktemp("synapse")) as url:
        yield url


@pytest.fixture
def account(server):
    with matrix_account(server) as made:
        yield made


@pytest.fixture
def follower(account, follow):
    """One that has made its first collection."""
    made = follow(account)
    made.collect()
    return made


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(matrix_source, "_SYNC_EVENTS", 2)
    monkeypatch.setattr(matrix_api, "_PAGE_EVENTS", 3)


def test_messages_carry_names_and_come_once(account, follower):
    direct = account.new_room()
    event = account.deliver("Saturday?")
    reply = {"body": "> <@j:localhost> Saturday?\n\nyes", "msgtype": "m.text"}
    account.owner.send(
        account.room, reply | {"m.relates_to": {"m.in_reply_to": {"event_id": event}}}
    )
    account.friend.send(direct, {"msgtype": "m.image", "body": "door", "filename": "d.jpg"})
    assert sorted((m.thread_name, m.sender, m.from_me, m.text) for m in follower.collect()) == [
        ("Jordan", "Jordan", False, "door\n[attachment: d.jpg]"),
        ("poker group", "Jordan", False, "Saturday?"),
        ("poker group", "Robin", True, reply["body"]),
    ]
    assert follower.texts() == []
    account.friend.call("PUT", f"rooms/{account.room}/state/m.room.name", {"name": "cards"})
    account.deliver("renamed")
    assert [(m.thread_name, m.sender) for m in follower.collect()] == [("cards", "Jordan")]
    assert follower.source.check() == f"2 rooms of {account.owner.id}"


def test_a_first_collection_is_recent_first_and_resumable(account, follow, small_pages):
    sent = [account.deliver(f"{number}") for number in range(10)]
    account.edit(sent[0], "first edit")
    account.edit(sent[0], "last edit")
    account.delete(sent[1])
    account.deliver("10")
    account.deliver("11")
    follower = follow(account)
    begun = follower.texts(most=4)
    assert begun[:2] == ["10", "11"] and "2" not in begun
    account.deliver("12")
    rest = follower.texts()
    assert rest[0] == "12"
    assert sorted(begun + rest) == sorted(["last edit", *map(str, range(2, 13))])


def test_a_gap_is_filled_in_order(account, follower, small_pages):
    for number in range(12):
        account.deliver(f"{number}")
    assert [(m.sender, m.text) for m in follower.collect()] == [
        ("Jordan", f"{n}") for n in range(12)
    ]


def test_edits_and_redactions(account, follower):
    event = account.deliver("Saturday")
    (first,) = follower.collect()
    edit = account.edit(event, "Sunday")
    account.owner.edit(account.room, event, "forged")
    (edited,) = follower.collect()
    assert (edited.id, edited.text, edited.sent_at) == (event, "Sunday", first.sent_at)
    assert edited.edited_at > first.sent_at
    account.delete(edit)
    (restored,) = follower.collect()
    assert (restored.id, restored.text) == (event, "Saturday")
    assert restored.edited_at > edited.edited_at
    account.delete(event)
    account.edit(event, "back again")
    assert [(each.id, each.deleted) for each in follower.collect()] == [(event, True)]


def test_a_pass_repeated_from_an_unsaved_cursor_sees_later_news(account, follower):
    cursor = follower.cursor
    account.deliver("one")
    follower.collect()
    account.deliver("two")
    follower.cursor = cursor
    assert follower.texts() == ["one", "two"]


def test_mutes_and_encrypted_rooms(account, follower):
    encryption = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
    room = account.new_room(name="family", initial_state=[encryption])
    for _ in range(2):
        follower.collect()
        assert follower.all("gaps") == ['encrypted room "family"']
    rule = f"pushrules/global/override/{room}"
    condition = {"kind": "event_match", "key": "room_id", "pattern": room}
    account.owner.call("PUT", rule, {"actions": [], "conditions": [condition]})
    account.owner.call("PUT", f"pushrules/global/room/{account.room}", {"actions": []})
    follower.collect()
    assert (follower.muted, follower.all("gaps")) == ({room: True}, [])
    account.owner.call("DELETE", rule)
    follower.collect()
    assert follower.muted == {room: False}
    account.friend.send(room, {"ciphertext": "x"}, "m.room.encrypted")
    assert (follower.collect(), follower.all("unreadable")) == ([], [room])
    account.owner.call("POST", f"rooms/{room}/leave", {})
    follower.collect()
    assert (follower.batches[-1].gaps, follower.all("unreadable")) == ([], [room])


def stable_poll(question, *answers):
    def text(words):
        return {"m.text": [{"mimetype": "text/html", "body": "<b>no</b>"}, {"body": words}]}

    answers = [{"m.id": answer} | text(answer) for answer in answers]
    return {"m.poll": {"question": text(question), "answers": answers}}


def unstable_poll(question, *answers):
    text = "org.matrix.msc1767.text"
    answers = [{"id": answer, text: answer} for answer in answers]
    return {"org.matrix.msc3381.poll.start": {"question": {text: question}, "answers": answers}}


@pytest.mark.parametrize(
    ("prefix", "poll"), [("m", stable_poll), ("org.matrix.msc3381", unstable_poll)]
)
def test_a_poll_its_edit_and_its_end_arrive_but_no_votes(account, follower, prefix, poll):
    def send(kind, content, relation=None):
        related = {"m.relates_to": {"rel_type": relation, "event_id": start}} if relation else {}
        return account.friend.send(account.room, content | related, f"{prefix}.poll.{kind}")

    start = send("start", poll("Which night?", "Sat", "Sun"))
    send("response", {"m.selections": ["Sun"]}, "m.reference")
    assert follower.texts() == ["Poll: Which night?\n- Sat\n- Sun"]
    send("start", {"m.new_content": poll("Which night?", "Mon")}, "m.replace")
    end = send("end", {"org.matrix.msc1767.text": "Top answer: Mon"}, "m.reference")
    assert [(message.id, message.text) for message in follower.collect()] == [
        (start, "Poll: Which night?\n- Mon"),
        (end, "Top answer: Mon"),
    ]


def test_other_kinds_of_event(account, follower):
    friend, room = account.friend, account.room
    friend.send(room, {"body": "cat", "url": "mxc://x/y"}, "m.sticker")
    friend.send(room, {"msgtype": "m.location", "body": "The hall", "geo_uri": "geo:1,2"})
    friend.send(room, {"m.text": [{"body": "Dinner, Sunday"}]}, "org.example.event")
    friend.send(room, {"status": "delivered"}, "org.example.bridge")
    friend.send(room, {"msgtype": "org.example.kind", "body": ""})
    friend.call("PUT", f"rooms/{room}/state/m.room.topic", {"topic": "Now on Sundays"})
    beacon = f"rooms/{room}/state/org.matrix.msc3672.beacon_info/{friend.id}"
    friend.call("PUT", beacon, {"live": True, "description": "Jordan"})
    assert follower.texts() == [
        "[attachment: cat]",
        "The hall (geo:1,2)",
        "Dinner, Sunday",
        UNSHOWN,
        "Topic: Now on Sundays",
        "Live location: Jordan",
    ]


def test_a_gap_that_the_server_will_not_fill_is_told(account, follower, small_pages, monkeypatch):
    for number in range(5):
        account.deliver(f"{number}")
    monkeypatch.setattr(matrix_api.MatrixApi, "page", lambda *_: matrix_api.REFUSED)
    assert (follower.texts(), follower.all("unreadable")) == (["3", "4"], [account.room])


def test_a_room_joined_later_gives_what_was_said_before(account, follower, small_pages):
    room = account.new_room(join=False, name="later")
    for number in range(6):
        account.friend.say(room, f"{number}")
    assert follower.texts() == []
    account.owner.call("POST", f"join/{room}", {})
    assert sorted(follower.texts()) == [f"{number}" for number in range(6)]


def test_waiting_ends_on_news_or_an_interrupt(account, follower):
    assert not follower.source.wait(0.05)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(follower.source.wait, 60)
        account.deliver("Sunday instead")
        assert waiting.result(30)
        assert follower.texts() == ["Sunday instead"]
        waiting = pool.submit(follower.source.wait, 60)
        follower.context.interrupt.set()
        assert not waiting.result(10)


def test_the_owner_is_not_shown_as_online_or_as_having_read(account, follower):
    account.deliver("hi")
    assert follower.source.wait(30)
    follower.collect()
    presence = account.friend.call("GET", f"presence/{account.owner.id}/status")
    assert presence["presence"] == "offline"
    room = account.friend.call("GET", "sync")["rooms"]["join"][account.room]
    assert not room["ephemeral"]["events"]


def test_a_token_of_another_account_starts_afresh(account, follow, follower):
    account.deliver("hi")
    follower.collect()
    other = follow(account, secret=lambda: account.friend.token)
    other.cursor = follower.cursor
    assert [(each.text, each.from_me) for each in other.collect()] == [("hi", True)]


def test_a_wrong_token_is_a_plain_error(account, follow):
    with pytest.raises(SourceError, match="new access token"):
        follow(account, secret=lambda: "syt_wrong").collect()


KEYS = st.sampled_from(
    ["body", "msgtype", "m.relates_to", "rel_type", "event_id", "m.new_content", "redacts"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["m.replace", "$good", "m.image", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
)


@given(content=VALUES, kind=st.sampled_from(["m.room.message", "m.room.member", "m.room.name"]))
def test_no_event_of_another_sender_harms_a_message(content, kind):
    usual = {"type": "m.room.message", "origin_server_ts": 1000}
    good = usual | {"event_id": "$good", "sender": "@a:x", "content": {"body": "hi"}}
    odd = usual | {"event_id": "$odd", "sender": "@b:x", "content": content, "type": kind}
    events = [good, odd | {"state_key": ""}, content]
    reader = RoomReader("!room", Room(), "@me:x", {}, lambda room, event: {})
    reader.note_state(events, current=True)
    assert reader.batch(events).messages[0].text == "hi"


def lasting(messages):
    return {m.text: m.expires_at and round(m.expires_at - m.sent_at) for m in messages}


def set_state(account, kind, **content):
    account.friend.call("PUT", f"rooms/{account.room}/state/{kind}", content)


def test_a_bridges_timer_holds_as_it_was_when_each_was_sent(account, follower, follow, small_pages):
    timer = "com.beeper.disappearing_timer"
    account.deliver("before")
    set_state(account, timer, type="after_send", timer=60_000)
    edited = account.deliver("typo")
    for text, own in {"own": {"type": "after_read", "timer": 5000}, "exempt": {}}.items():
        account.friend.send(account.room, {"msgtype": "m.text", "body": text, timer: own})
    for number in range(4):
        account.deliver(f"filler {number}")
    set_state(account, timer)
    account.edit(edited, "under")
    account.friend.send(account.room, {"msgtype": "m.text", "body": "odd", timer: {"timer": "x"}})
    account.deliver("after")
    expected = {"before": None, "under": 60, "own": 5, "exempt": None, "odd": None, "after": None}
    expected |= {f"filler {number}": 60 for number in range(4)}
    assert lasting(follower.collect()).items() >= expected.items()
    assert lasting(follow(account).collect()) == expected


def test_retention_holds_only_for_what_is_sent_under_it(account, follower, follow, small_pages):
    old = account.deliver("old")
    follower.collect()
    saved_without = json.loads(follower.cursor)
    set_state(account, "m.room.retention", max_lifetime=86_400_000)
    for number in range(3):
        account.deliver(f"{number}")
    account.edit(old, "old, edited")
    set_state(account, "m.room.topic", topic="Poker")
    passed = lasting(follower.collect())
    assert {text for text in passed if passed[text]} == {"0", "1", "2"} and len(passed) == 5
    assert lasting(follow(account).collect()) == passed and passed["0"] == 86400

    del saved_without["timers_read"]
    follower.cursor = json.dumps(saved_without | {"since": json.loads(follower.cursor)["since"]})
    account.deliver("upgraded")
    assert lasting(follower.collect()) == {"upgraded": 86400}

    set_state(account, "m.room.retention", max_lifetime=1)
    set_state(account, "m.room.retention")
    account.deliver("lifted")
    assert lasting(follower.collect()) == {"lifted": None}
    assert lasting(follow(account).collect()) == passed | {"upgraded": 86400, "lifted": None}


def test_a_self_destruct_time_outside_the_ciphertext_is_kept():
    plain = "m.room.message", {"msgtype": "m.text", "body": "hi"}
    decryptor = SimpleNamespace(open=lambda *_: plain)
    event = {"event_id": "$1", "type": "m.room.encrypted", "sender": "@a:x", "origin_server_ts": 0}
    event["content"] = {"ciphertext": "", "org.matrix.self_destruct_after": 9000}
    reader = RoomReader("!room", Room(), "@me:x", {}, lambda room, event: {}, decryptor)
    assert reader.batch([event]).messages[0].expires_at == 9
