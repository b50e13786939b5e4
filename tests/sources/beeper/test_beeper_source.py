import httpx
import pytest
from beeper_desktop_api import BeeperDesktop

from memcal_tui.clock import DAY, FixedClock
from memcal_tui.errors import SourceError
from memcal_tui.sources.beeper import beeper_source, chat_changes
from tests.support.beeper import POKER, beeper_desktop, stamp


class MovingClock(FixedClock):
    passed = 0

    def now(self):
        self.passed += 0.01
        return super().now() + self.passed


@pytest.fixture
def clock():
    return MovingClock("2027-01-02T12:00", "Etc/UTC")


@pytest.fixture
def app(clock):
    with beeper_desktop() as app:
        app.now = clock.now
        yield app


@pytest.fixture
def cited():
    return []


@pytest.fixture
def reader(app, follow, clock, cited):
    return follow(app, clock, relied_on=lambda: cited)


def test_the_official_client_reads_the_stand_in(app):
    sent = [app.deliver(str(number))["id"] for number in range(7)]
    with BeeperDesktop(
        access_token=app.secret,
        base_url=app.settings["url"],
        http_client=httpx.Client(trust_env=False),
        _strict_response_validation=True,
    ) as client:
        assert [chat.id for chat in client.chats.list()] == [POKER]
        assert [message.id for message in client.messages.list(POKER)] == sent[::-1]
        assert client.messages.retrieve(sent[0], chat_id=POKER).text == "0"
        assert client.accounts.list()[0].status == "connected"


def test_messages_arrive_as_text_with_their_people(app, reader):
    first = app.deliver("8 < 9, <not a tag>")
    app.deliver("<b>Sunday</b> &amp; on\nat <i>8</i>", linkedMessageID=first["id"], isSender=True)
    app.deliver("<blockquote>Friday</blockquote><p>No</p>")
    app.deliver(None, attachments=[{"type": "img", "fileName": "map.jpg"}])
    app.deliver("👍", type="REACTION")
    app.deliver("hidden", isHidden=True)
    one, two, three, four = reader.collect()
    assert (one.text, one.sender, one.address) == ("8 < 9, <not a tag>", "Jo", "+12125550101")
    assert (two.text, two.replies_to, two.from_me) == ("Sunday & on\nat 8", one.id, True)
    assert three.text.split() == [">", "Friday", "No"]
    assert (four.text, four.thread_name) == ("[attachment: map.jpg]", "Poker (WhatsApp)")


def test_recent_messages_come_before_history_which_resumes(app, reader, monkeypatch):
    monkeypatch.setattr(chat_changes, "BATCH_MESSAGES", 2)
    monkeypatch.setattr(beeper_source, "_SAVED_EVERY_SECONDS", -1)
    for number in range(9):
        app.deliver(f"old {number}", ago=(40 + number) * DAY)
    for number in range(4):
        app.add_chat(f"c{number}", "Other")
        app.deliver(f"new {number}", f"c{number}")
    before = reader.texts(most=18)
    assert sorted(before[:4]) == [f"new {number}" for number in range(4)]
    assert 4 < len(before) < 13
    after = reader.texts()
    assert len({*before, *after}) == 13 and len(after) < 9
    assert reader.texts() == []


def test_edits_and_deletions_are_found_in_the_last_week_and_in_what_is_cited(app, reader, cited):
    old, uncited = app.deliver("old", ago=90 * DAY), app.deliver("uncited", ago=20 * DAY)
    edited, marked, removed = (app.deliver(text, ago=DAY) for text in "abc")
    ids = {message.text: message.id for message in reader.collect()}
    cited.append(ids["old"])
    for message in old, uncited, edited:
        message.update(text="changed", editedTimestamp=stamp(app.now()))
    marked["isDeleted"] = True
    app.messages[POKER].remove(removed)
    assert {message.id: message.deleted or message.text for message in reader.collect()} == {
        ids["old"]: "changed",
        ids["a"]: "changed",
        ids["b"]: True,
        ids["c"]: True,
    }
    assert reader.collect() == []


def test_an_emptied_or_failing_chat_is_a_gap_and_loses_nothing(app, reader):
    app.deliver("kept")
    reader.collect()
    held, app.messages[POKER] = app.messages[POKER], []
    assert (reader.collect(), reader.all("gaps")) == ([], ['"Poker (WhatsApp)" cannot be read'])
    app.messages[POKER], app.faults = held, {(POKER, "messages"): 500}
    app.add_chat("other", "Other")
    app.deliver("late")
    app.deliver("elsewhere", "other")
    assert (reader.texts(), len(reader.all("gaps"))) == (["elsewhere"], 1)
    app.faults = {}
    assert (reader.texts(), reader.all("gaps")) == (["late"], [])
    del app.chats[POKER]
    assert (reader.texts(), reader.all("unreadable")) == ([], [POKER])


def test_a_network_that_was_signed_out_is_a_gap_and_then_catches_up(app, reader, clock):
    app.deliver("before")
    reader.collect()
    app.status, clock.passed = "reconnect_required", 20 * DAY
    reader.collect()
    assert reader.all("gaps") == ["WhatsApp is not connected in Beeper (reconnect required)"]
    app.status = "connected"
    app.deliver("missed", ago=15 * DAY)
    assert (reader.texts(), reader.all("gaps")) == (["missed"], [])


def test_mutes_are_followed_through_merged_chats(app, reader):
    app.add_chat("both", "Jo", merge={"chatIDs": ["signal"]}, isMuted=True)
    app.add_chat("signal", "Jo", mergedIntoChatID="both")
    reader.collect()
    assert reader.batches[0].muted == {POKER: False, "signal": True}
    app.chats["both"]["isMuted"], app.chats[POKER]["isMuted"] = False, True
    reader.collect()
    assert reader.muted == {POKER: True, "signal": False}


def lasting(reader):
    return {m.text: m.expires_at and round(m.expires_at - m.sent_at) for m in reader.collect()}


def test_a_message_keeps_the_shortest_timer_that_it_may_have_been_sent_under(app, reader):
    early = app.deliver("before")
    assert lasting(reader) == {"before": None}
    app.chats[POKER]["messageExpirySeconds"] = 86400
    timed = app.deliver("under")
    assert (lasting(reader), reader.all("gaps")) == ({"under": 86400}, [])
    app.deliver("either")
    app.chats[POKER]["messageExpirySeconds"] = 0
    assert lasting(reader) == {"either": 86400}
    app.deliver("after")
    early["text"], timed["text"] = "before, edited", "under, edited"
    assert lasting(reader) == {"after": None, "before, edited": None, "under, edited": 86400}


def test_a_chat_first_seen_with_a_timer_gives_nothing_older_than_it(app, reader):
    app.chats[POKER]["messageExpirySeconds"] = 7 * 86400
    for days in 60, 8, 6:
        app.deliver(f"{days} days", ago=days * DAY)
    assert lasting(reader) == {"6 days": 7 * 86400}


def test_a_chat_whose_messages_have_all_disappeared_is_no_gap(app, reader, clock):
    app.chats[POKER]["messageExpirySeconds"] = 60
    app.deliver("secret")
    reader.collect()
    clock.advance(60)
    app.messages[POKER].clear()
    assert (reader.collect(), reader.all("gaps")) == ([], [])


def test_a_timer_set_during_a_pass_holds_for_that_pass(app, reader):
    def set_timer(parts):
        if parts[-1] == "messages" and not app.messages[POKER]:
            app.chats[POKER]["messageExpirySeconds"] = 60
            app.deliver("secret")

    app.on_request = set_timer
    assert lasting(reader) == {"secret": 60}


def test_a_damaged_message_is_set_aside(app, reader):
    app.deliver(["not text"], damaged=True)
    app.deliver("sound")
    assert (reader.texts(), set(reader.all("unreadable"))) == (["sound"], {POKER})


def test_a_new_message_wakes_it_and_only_that_chat_is_read(app, reader, monkeypatch):
    monkeypatch.setattr(beeper_source, "_POLL_SECONDS", 0)
    app.add_chat("quiet", "Quiet")
    app.deliver("earlier", "quiet")
    reader.collect()
    assert not reader.source.wait(0)
    app.deliver("news")
    assert reader.source.wait(0)
    app.requests.clear()
    assert reader.texts() == ["news"]
    assert not [parts for parts in app.requests if "quiet" in parts]


def test_a_closed_app_is_named(follow):
    with beeper_desktop() as app:
        reader = follow(app)
    with pytest.raises(SourceError, match="Start it"):
        reader.collect()
