import base64
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.clock import DAY
from memcal_tui.errors import SourceError
from memcal_tui.sources.chat_messages import UNSHOWN
from memcal_tui.sources.imessage.imessage_source import attributed_text
from memcal_tui.sources.whatsapp.whatsapp_polls import poll_text
from tests.support.chat_databases import (
    attributed_body,
    keyed_archive,
    messages_database,
    protobuf,
    whatsapp_database,
)


@pytest.fixture(params=[messages_database, whatsapp_database])
def app(request, tmp_path, clock):
    with request.param(tmp_path, clock.now) as database:
        yield database


@pytest.fixture
def messages(tmp_path, clock):
    with messages_database(tmp_path, clock.now) as database:
        yield database


@pytest.fixture
def whatsapp(tmp_path, clock):
    with whatsapp_database(tmp_path, clock.now) as database:
        yield database


def test_new_edited_and_unsent_messages_each_come_once(app, follow, clock):
    follower = follow(app, clock)
    assert follower.texts() == []
    row = app.deliver("Saturday")
    app.deliver("ok")
    first = follower.collect()[0]
    assert (first.text, first.thread_name, first.address) == (
        "Saturday",
        "poker group",
        "+12025550142",
    )
    assert first.sent_at == pytest.approx(clock.now())
    assert follower.texts() == []
    app.edit(row, "Sunday")
    clock.advance(20 * DAY)
    assert [(each.id, each.text) for each in follower.collect()] == [(first.id, "Sunday")]
    app.delete(row)
    assert [(each.id, each.deleted) for each in follower.collect()] == [(first.id, True)]
    assert follower.texts() == []


def test_a_first_collection_is_recent_first_and_resumable(app, follow, clock):
    for number in range(2100):
        app.deliver(f"old {number}", at=clock.now() - 100 * DAY)
    app.deliver("recent")
    follower = follow(app, clock)
    begun = follower.texts(most=3)
    assert begun[0] == "recent" and follower.batches[-1].progress
    app.deliver("late", at=clock.now() - 100 * DAY)
    rest = follower.texts()
    assert rest[0] == "late"
    assert len(begun + rest) == len({*begun, *rest}) == 2102


def test_junk_and_promotions_are_bulk_and_a_reply_names_its_message(messages, follow, clock):
    messages.db.execute("ALTER TABLE message ADD filter_action INTEGER")
    messages.db.execute("ALTER TABLE message ADD thread_originator_guid TEXT")
    for action in range(5):
        messages.deliver("Sale", filter_action=action, thread_originator_guid=f"g{action}")
    found = sorted((m.replies_to, m.bulk) for m in follow(messages, clock).collect())
    assert found == [(f"g{action}", action in (2, 3)) for action in range(5)]


def test_a_rebuilt_database_is_read_afresh(app, follow, clock):
    follower = follow(app, clock)
    app.deliver("before")
    follower.collect()
    app.db.execute(
        "UPDATE message SET guid = 'other'"
        if app.kind == "imessage"
        else "UPDATE ZWAMESSAGE SET ZSTANZAID = 'other'"
    )
    assert len({each.id for each in follower.collect() if "other" in each.id}) == 1


def test_reading_changes_nothing_and_says_when_the_app_wrote(app, follow, clock):
    app.deliver("hi")
    files = [app.path, Path(f"{app.path}-wal")]
    before = [file.read_bytes() for file in files]
    follower = follow(app, clock)
    assert follower.source.check().startswith("1 message in")
    follower.collect()
    assert [file.read_bytes() for file in files] == before
    assert follower.batches[0].written_at == max(file.stat().st_mtime for file in files)


def test_waiting_ends_when_the_app_writes(app, follow, clock):
    follower = follow(app, clock)
    follower.collect()
    assert not follower.source.wait(0.01)
    app.deliver("hi")
    assert follower.source.wait(30)


def test_errors_name_their_remedy(app, follow, clock, tmp_path, monkeypatch):
    (tmp_path / "other").write_text("not a database, but long enough to have a header")
    for name, remedy in {"missing": "set path", "other": "Check that it is the database"}.items():
        app.settings = {"path": str(tmp_path / name)}
        with pytest.raises(SourceError, match=remedy):
            follow(app, clock).collect()
    assert not (tmp_path / "missing").exists()
    follower = follow(app, clock)

    def denied(*arguments):
        raise PermissionError(1, "Operation not permitted")

    with monkeypatch.context() as patch, pytest.raises(SourceError, match="Full Disk Access"):
        patch.setattr(Path, "open", denied)
        follower.source.check()


def test_kinds_of_row_in_messages(messages, follow, clock):
    messages.deliver("Loved “hi”", associated_message_type=2000)
    messages.deliver("", item_type=2)
    messages.deliver("", attributedBody=b"junk")
    messages.deliver("", text="plain", attributedBody=None, chat=2, is_from_me=1)
    photo = messages.deliver("\ufffcthe door", chat=3)
    file = messages.insert("attachment", transfer_name="door.jpg")
    messages.insert("message_attachment_join", message_id=photo, attachment_id=file)
    follower = follow(messages, clock)
    assert [(each.thread, each.text, each.from_me) for each in follower.collect()] == [
        ("+12025550142", "plain", True),
        ("+12025550142", "the door\n[attachment: door.jpg]", False),
    ]
    assert follower.all("set_aside") == [
        "Messages, row 3: its text is in a form that cannot be read"
    ]
    assert follower.all("unreadable") == ["chat100"]


def test_polls_and_other_apps_in_messages(messages, follow, clock):
    def send(app, payload, **fields):
        app = f"com.apple.messages.MSMessageExtensionBalloonPlugin:0000000000:{app}"
        messages.deliver("\ufffd", balloon_bundle_id=app, payload_data=payload, **fields)

    item = {"title": "Which night?", "orderedPollOptions": [{"text": "Sat"}, {"text": "Sün"}]}
    data = base64.b64encode(json.dumps({"item": item, "version": 1}).encode()).decode()
    poll = keyed_archive({"URL": f"data:,{data}?src=p&c=2"})
    send("com.apple.messages.Polls", poll)
    send("com.apple.messages.Polls", poll, associated_message_type=4000)
    send("com.apple.messages.Polls", poll[:40])
    card = {"ldtext": "Dinner", "userInfo": {"caption": "Dinner", "subcaption": "Sunday, 8 pm"}}
    send("org.example.invites", keyed_archive(card))
    send("org.example.game", None)
    assert follow(messages, clock).texts() == [
        "Poll: Which night?\n- Sat\n- Sün",
        "Poll:",
        "Dinner\nSunday, 8 pm",
        UNSHOWN,
    ]


def test_a_row_that_joins_its_chat_late_is_not_lost(messages, follow, clock):
    follower = follow(messages, clock)
    row = messages.deliver("hi", chat=None)
    assert follower.texts() == []
    messages.insert("chat_message_join", chat_id=1, message_id=row)
    assert follower.texts() == ["hi"]
    clock.advance(60)
    messages.edit(row, "hello")
    assert follower.collect()[0].edited_at == pytest.approx(clock.now())


def test_the_database_of_an_older_mac(messages, follow, clock):
    messages.deliver("hi", date=int(messages.apple_time()))
    for column in ("date_edited", "date_retracted", "associated_message_type", "payload_data"):
        messages.db.execute(f"ALTER TABLE message DROP COLUMN {column}")
    assert follow(messages, clock).collect()[0].sent_at == clock.now()


@given(text=st.text(), times=st.sampled_from([1, 50, 5000]), junk=st.binary(), cut=st.integers(0))
def test_attributed_text_is_exact_or_refused(text, times, junk, cut):
    archive = attributed_body(text * times)
    assert attributed_text(archive) == text * times
    try:
        assert attributed_text(archive[: cut % len(archive)]) in (text * times, "")
        attributed_text(b"NSString\x84\x01+" + junk)
    except ValueError as error:
        assert "its text" in str(error)


def test_kinds_of_row_in_whatsapp(whatsapp, follow, clock):
    whatsapp.deliver("renamed", ZMESSAGETYPE=6)
    whatsapp.deliver("my day", chat=3)
    whatsapp.deliver("no id", ZSTANZAID=None)
    whatsapp.deliver(
        None, ZMESSAGETYPE=1, ZMEDIAITEM=whatsapp.insert("ZWAMEDIAITEM", ZTITLE="door")
    )
    whatsapp.deliver("hi", chat=2)
    whatsapp.deliver("hello", chat=2, ZISFROMME=1)
    follower = follow(whatsapp, clock)
    assert [(each.sender, each.address, each.text) for each in follower.collect()] == [
        ("Jordan", "+12025550142", "door [attachment]"),
        ("Kit", "+12025550177", "hi"),
        ("Me", "", "hello"),
    ]
    assert len(follower.all("set_aside")) == 1


def test_polls_and_unknown_kinds_in_whatsapp(whatsapp, follow, clock):
    question = "Which night? " * 12
    options = [protobuf(3, protobuf(1, night)) for night in ("Sat", "Sün")]
    content = [b"\x08\x96\x01", protobuf(2, question), *options]
    info = whatsapp.insert("ZWAMESSAGEINFO", ZRECEIPTINFO=protobuf(2, "x") + protobuf(8, *content))
    whatsapp.deliver(None, ZMESSAGETYPE=46, ZMESSAGEINFO=info)
    whatsapp.deliver(None, ZMESSAGETYPE=46)
    whatsapp.deliver(None, ZMESSAGETYPE=999)
    follower = follow(whatsapp, clock)
    assert follower.texts() == [f"Poll: {question.strip()}\n- Sat\n- Sün", "Poll:", UNSHOWN]
    voted = protobuf(8, *content, protobuf(5, b"\x08\x01"))
    whatsapp.db.execute("UPDATE ZWAMESSAGEINFO SET ZRECEIPTINFO = ?", [voted])
    assert follower.texts() == []


@given(junk=st.binary(max_size=200))
def test_a_whatsapp_poll_of_any_form_arrives(junk):
    assert poll_text(junk, "").startswith("Poll:")
    assert poll_text(protobuf(8, protobuf(2, "When?"), junk), "").startswith("Poll: When?")


def test_a_whatsapp_mute_holds_until_it_runs_out(whatsapp, follow, clock):
    chat = "1203630001@g.us"
    whatsapp.insert("ZWACHATPUSHCONFIG", ZJID=chat, ZMUTEDUNTIL=whatsapp.apple_time() + DAY)
    follower = follow(whatsapp, clock)
    follower.collect()
    assert follower.batches[0].muted == {chat: True}
    clock.advance(2 * DAY)
    follower.collect()
    assert follower.muted == {chat: False}
