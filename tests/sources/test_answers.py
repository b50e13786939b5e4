"""Each chat reader says which message another answers."""

import json

import pytest

from memcal_tui.sources.matrix.room_events import Room, RoomReader
from memcal_tui.sources.slack.slack_messages import Post, User, message_of


def test_json_lines(read):
    line = {"id": 2, "thread": "t", "text": "ok", "replies_to": 1, "recipients": ["Jo <j@x>", 5]}
    [message] = read("a.jsonl", json.dumps(line) + "\n")
    assert (message.replies_to, message.recipients) == ("1", ("Jo <j@x>",))


def test_telegram(read):
    said = {"type": "message", "date_unixtime": "1797000000", "from": "Jo", "text": "ok"}
    answer = said | {"reply_to_message_id": 1}
    items = [said | {"id": 1}, answer | {"id": 2}, answer | {"id": 3, "reply_to_peer_id": "chat9"}]
    chat = {"name": "Poker", "type": "private_group", "id": 7, "messages": items}
    messages = read("result.json", json.dumps(chat))
    assert [message.replies_to for message in messages] == ["", messages[0].id, ""]


def test_slack():
    root, reply = (
        message_of(Post(stamp, "ok", thread_ts="1.0"), "C1", "#poker", User, frozenset())
        for stamp in ("1.0", "2.0")
    )
    assert (root.replies_to, reply.replies_to) == ("", root.id)


@pytest.mark.parametrize(("falls_back", "answered"), [(True, "$root"), (False, "$last")])
def test_matrix(falls_back, answered):
    relation = {"rel_type": "m.thread", "event_id": "$root", "is_falling_back": falls_back}
    content = {"body": "ok", "m.relates_to": relation | {"m.in_reply_to": {"event_id": "$last"}}}
    event = {"event_id": "$1", "type": "m.room.message", "sender": "@jo:x", "origin_server_ts": 1}
    reader = RoomReader("!r:x", Room(), "@me:x", {}, lambda room_id, event_id: {})
    assert reader.batch([event | {"content": content}]).messages[0].replies_to == answered
