import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import SourceError
from memcal_tui.sources.chat_messages import UNSHOWN


def item(number, text="hi", **fields):
    usual = {"id": number, "type": "message", "date_unixtime": str(1797062400 + number)}
    return usual | {"from": "Nika", "from_id": "user7", "text": text} | fields


def chat(*messages, **fields):
    return {"name": "Climbing", "type": "private_group", "id": 41, "messages": messages} | fields


def account(*chats, left=()):
    return {
        "about": "Here is the data you requested.",
        "personal_information": {"user_id": 9},
        "chats": {"about": "", "list": chats},
        "left_chats": {"list": left},
    }


def test_a_whole_account(read):
    export = account(
        chat(item(1), item(2, "mine", from_id="user9")),
        chat(name="Empty", id=42),
        chat(item(1, "news"), name="Crag", type="public_channel"),
        left=[chat(item(1, "bye", **{"from": None}), name="Old", id=43)],
    )
    messages = read("result.json", json.dumps(export, indent=1))
    assert [(m.thread_name, m.sender, m.text, m.from_me, m.bulk) for m in messages] == [
        ("Climbing", "Nika", "hi", False, False),
        ("Climbing", "Nika", "mine", True, False),
        ("Crag", "Nika", "news", False, True),
        ("Old", "Deleted account", "bye", False, False),
    ]
    assert len({message.id for message in messages}) == 4
    assert read("one.json", json.dumps(chat(item(1)))) == messages[:1]


def test_the_same_chat_saved_in_other_ways(read, zipped):
    export = chat(item(1, "Grüße 🧗"))
    first = read("result.json", json.dumps(export))
    assert read("a.json", json.dumps(export, sort_keys=True)) == first
    assert read("b.json", json.dumps(export, ensure_ascii=False).encode("utf-16")) == first
    assert (
        read("c.zip", zipped({"ChatExport/result.json": export, "ChatExport/a.jpg": ""})) == first
    )
    read("ChatExport_2026/result.json", json.dumps(export))
    assert read("ChatExport_2026") == first


def test_in_a_private_chat_the_other_side_is_the_owner(read):
    export = chat(item(1), item(2, from_id="user9"), type="personal_chat", id=7)
    assert [each.from_me for each in read("result.json", json.dumps(export))] == [False, True]


def test_what_is_not_plain_text(read):
    export = chat(
        item(1, ["see ", {"type": "text_link", "text": "map", "href": "https://example.org"}]),
        item(2, "", poll={"question": "When?", "answers": [{"text": "Sunday", "voters": 1}]}),
        item(3, "", place_name="The Wall", address="1 Quay St"),
        item(4, "topo", file="(File not included.)", file_name="topo.pdf"),
        item(5, "at 11", edited_unixtime="1797070000"),
    )
    messages = read("result.json", json.dumps(export))
    assert [message.text for message in messages] == [
        "see map (https://example.org)",
        "Poll: When?\n- Sunday",
        "Location: The Wall, 1 Quay St",
        "topo\n[attachment: topo.pdf]",
        "at 11",
    ]
    assert messages[-1].edited_at == 1797070000


def test_an_old_export_is_read_in_the_owners_zone(read):
    export = chat(item(1, date="2026-12-12T09:00:00", date_unixtime=None))
    assert read("result.json", json.dumps(export), zone="Europe/Paris")[0].sent_at == 1797062400


@pytest.mark.parametrize("wrap", [lambda each: each, account])
def test_a_file_cut_short_gives_what_it_has_and_then_an_error(read, wrap):
    text = json.dumps(wrap(chat(item(1), item(2, "cut"))))
    for end in (text.index("cut"), text.index('{"id": 2')):
        with pytest.raises(SourceError, match="cut short"):
            read("result.json", text[:end])
        assert [message.text for message in read.batches[0].messages] == ["hi"]


VALUES = st.recursive(
    st.none() | st.integers(-9, 2**40) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
)
FIELDS = st.sampled_from(["id", "date", "date_unixtime", "from", "from_id", "text", "poll"])


@given(odd=VALUES | st.dictionaries(FIELDS, VALUES).map(lambda fields: item(2) | fields))
def test_one_odd_message_never_costs_another(read, odd):
    export = account(chat(item(1, "first"), odd), chat(item(3, "last"), name="Other", id=42))
    messages = read("result.json", json.dumps(export))
    assert (messages[0].text, messages[-1].text) == ("first", "last")
    assert messages[-1].thread_name == "Other"


def test_struck_out_text_is_marked(read):
    text = [{"type": "strikethrough", "text": "7 pm"}, " 8 pm"]
    items = [{"id": 1, "date_unixtime": "1797156000", "text": text}]
    chat = json.dumps({"name": "Poker", "type": "private_group", "id": 1, "messages": items})
    assert [each.text for each in read("result.json", chat)] == ["~~7 pm~~ 8 pm"]


def test_formatted_polls_checklists_and_unknown_kinds_arrive(read):
    night = ["Which ", {"type": "bold", "text": "night?"}]
    export = chat(
        item(1, "", poll={"question": night, "answers": [{"text": [{"text": "Sat"}]}]}),
        item(2, type="service", action="poll_append_answer", option="Sun", text=""),
        item(3, "", todo_list={"title": "Bring", "answers": [{"text": "cards", "id": 1}]}),
        item(4, None, rich_message={"blocks": [{"text": {"type": "plain", "text": "At 9"}}]}),
        item(5, "", location_information=None),
        item(6, "", something_new={}),
        item(7, "", type="service", action="pin_message"),
    )
    assert [message.text for message in read("result.json", json.dumps(export))] == [
        "Poll: Which night?\n- Sat",
        "Added to a poll: Sun",
        "Checklist: Bring\n- cards",
        "At 9",
        UNSHOWN,
        UNSHOWN,
    ]


def test_auto_delete_holds_from_where_it_is_set_and_in_that_chat_alone(read):
    def timer(number, period):
        return item(number, "", type="service", action="set_messages_ttl", period=period)

    timed = chat(
        item(1),
        timer(2, 86400),
        item(3),
        item(4, self_destruct_period_seconds=10),
        timer(5, 0),
        item(6),
        item(7, self_destruct_period_seconds=2**31 - 1),
        timer(8, 60),
    )
    messages = read("result.json", json.dumps(account(timed, chat(item(9), id=42))))
    lasting = [m.expires_at and m.expires_at - m.sent_at for m in messages]
    assert lasting == [None, 86400, 10, None, 0, None]
