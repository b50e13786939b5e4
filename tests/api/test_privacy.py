import json

import pytest

from memcal_tui.api.owner import backups, privacy
from memcal_tui.archive.full_text import search
from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.sources.records import Contact, Message
from tests.support.life import SUNDAY

SECRET = "Sunday at the zanzibar lounge"


def assistants_view(life):
    calls = [
        life.call("brief", query="poker"),
        life.call("activity"),
        life.call("activity", event="E1"),
        life.call("activity", event="E1", link="possible"),
        life.call("activity", event="E1", link="checked"),
        life.call("activity", thread="T1"),
        life.call("search"),
        life.call("search", query="sunday"),
        life.call("search", source="chat"),
        life.event("E1"),
    ]
    return json.dumps(calls)


@pytest.mark.parametrize("target", ["T1", "Sam", "sam@example.org"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_muted_text_reaches_an_assistant_by_no_route(life, target, when):
    life.plan()
    if when == "before":
        privacy.set_rule(life.home, target, "mute")
    message = life.say(SECRET, sender="Sam", address="Sam@Example.org")
    if when == "after":
        life.correct("E1", message, start=SUNDAY)
        privacy.set_rule(life.home, target, "mute")
    life.say("and then", sender="Kit")
    assert "zanzibar" not in assistants_view(life)
    assert life.event("E1")["new"] == life.call("brief")["unreviewed"] == (target != "T1")
    for method, parameters in (
        ("message", {"message": message}),
        ("review", {"messages": [message]}),
        (
            "correct",
            {
                "event": "E1",
                "set": {"start": SUNDAY},
                "evidence": [{"message": message, "quote": "Sunday"}],
            },
        ),
    ):
        with pytest.raises(Refusal, match="no message"):
            life.call(method, **parameters)
    assert len(search(life.home.db, "zanzibar", for_owner=True).messages) == 1
    privacy.set_rule(life.home, target, "unmute")
    assert "zanzibar" in assistants_view(life)
    assert life.event("E1")["new"] == (2 if when == "before" else 1)


@pytest.mark.parametrize(
    ("target", "says"), [("T1", "its thread is muted"), ("Jordan", "its host"), ("Kit", "a guest")]
)
def test_an_event_says_that_its_thread_or_host_is_muted(life, target, says):
    life.plan(people=["Kit"])
    assert "muted" not in life.brief()
    privacy.set_rule(life.home, target, "mute")
    assert says in life.brief()


def test_the_platforms_mute_holds_until_the_owner_says_otherwise(life):
    life.plan()
    life.deliver(muted={"poker group": True})
    life.say("hm")
    assert life.event("E1")["new"] == 0
    privacy.set_rule(life.home, "T1", "unmute")
    life.deliver(muted={"poker group": True})
    assert life.event("E1")["new"] == 1


def test_a_mute_follows_the_conversation_and_the_person_into_other_sources(life):
    life.say("one", "gossip")
    life.say("two", "gossip", source="export")
    privacy.set_rule(life.home, "T1", "mute")
    life.say("three", "gossip", source="backup")
    privacy.set_rule(life.home, "sam@example.org", "mute")
    life.say("four", "dm", sender="+1 202 555 0142")
    assert life.call("brief")["unreviewed"] == 1
    life.deliver(contacts=[Contact("Sam Teal", ("sam@example.org", "+12025550142"))])
    life.say("five", "dm", sender="Sam", address="+12025550142")
    assert life.call("search")["messages"] == []


@pytest.mark.parametrize("target", ["T1", "Sam"])
def test_what_is_excluded_is_not_stored(life, target):
    life.say("hello", "gossip")
    privacy.set_rule(life.home, target, "exclude")
    thread = "gossip" if target == "T1" else "new"
    assert life.deliver(Message("x", thread, "Sam", None, SECRET, SECRET)).excluded == 1
    life.home.close()
    assert b"zanzibar" not in life.home.database_path.read_bytes()


def test_purged_text_is_in_no_file_of_the_home_but_the_backups_named(life, tmp_path):
    life.clock.advance(-3650 * DAY)
    life.plan()
    message = life.say(SECRET, "zanzibar crew", id="x")
    life.correct("E1", message, start=SUNDAY)
    saved = [backups.backup(life.home), backups.backup(life.home, tmp_path / "copy.zip")]
    assert privacy.purge(life.home, privacy.messages_of(life.home.db, "T2")) == sorted(saved)
    life.deliver(Message("x", "zanzibar crew", "Jordan", None, SECRET, "zanzibar crew"))
    files = [path for path in life.home.path.rglob("*") if path.is_file() and path not in saved]
    assert [path.name for path in files if b"lounge" in path.read_bytes()] == []
    assert search(life.home.db, "zanzibar", for_owner=True).messages == []
    assert life.event("E1")["start"] == SUNDAY
    life.home.db.run(
        "INSERT INTO message_words (message_words, rank) VALUES ('integrity-check', 1)"
    )


def test_a_value_that_was_only_proposed_is_muted_and_purged_with_its_message(life):
    life.plan()
    message = life.say(SECRET, sender="Sam")
    assert life.correct("E1", message, location="1 Zanzibar Lounge")["outcome"] == "proposed"
    privacy.set_rule(life.home, "Sam", "mute")
    assert "Zanzibar" not in assistants_view(life)
    privacy.purge(life.home, privacy.messages_of(life.home.db, message))
    assert b"anzibar" not in life.home.database_path.read_bytes()
