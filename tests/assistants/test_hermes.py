import json
import sys

import pytest

from memcal_tui.archive.turns import turn_log
from memcal_tui.assistants import connect
from memcal_tui.assistants.client import DEADLINE_SECONDS, STANDING_RULE, WARNING
from memcal_tui.assistants.hermes import Provider
from memcal_tui.grading import grades
from tests.assistants import hermes_rig
from tests.support.life import NEW_PLAN, engine_on


@pytest.fixture(scope="session")
def hermes_python():
    return hermes_rig.installed()


def install(life):
    target = connect.target(life.home, "hermes", owners=["telegram:42"])
    connect.apply(life.home, connect.plan(life.home, target))


def this_turn(requests):
    return [each["content"] for each in requests[0]["messages"] if each["role"] == "user"][-1]


def test_real_hermes_goes_through_the_story(hermes_python, today, user, hung_engine):
    db = today.home.db
    with hermes_rig.hermes(hermes_python, user, lambda: install(today)) as hermes:
        assert hermes.prefetch_seconds > DEADLINE_SECONDS
        with engine_on(today.home):
            # The engine's clock is the test's, so this conversation really begins a day earlier.
            today.clock.advance(-86400)
            asked = hermes.order(
                "At 14 Alder St.", open={"session_id": "long"}, say="When is poker?"
            )
            assert "14 Alder St" in this_turn(asked)
            assert "New activity" not in this_turn(asked)
            system = asked[0]["messages"][0]["content"]
            assert STANDING_RULE in system
            assert "Alder" not in system
            assert "memcal_correct" in {tool["function"]["name"] for tool in asked[0]["tools"]}

            today.clock.advance(86400)
            moved = today.say(NEW_PLAN)
            evidence = [{"message": moved, "quote": "9 Birch Road"}]
            asked = hermes.order(
                ("memcal_activity", {"event": "E1"}),
                (
                    "memcal_correct",
                    {"event": "E1", "set": {"location": "9 Birch Road"}, "evidence": evidence},
                ),
                "It is at 9 Birch Road now.",
                say="and where?",
            )
            assert "New activity" in this_turn(asked)
            assert asked[0]["messages"][0]["content"] == system
            assert NEW_PLAN in asked[1]["messages"][-1]["content"]
            assert today.event("E1")["location"] == "9 Birch Road"
            grades.grade_turns(today.home)
            assert [(turn.text, turn.grade) for turn in turn_log.recent(db)] == [
                ("and where?", "fresh"),
                ("When is poker?", None),
            ]

        # From here on there is no engine.
        today.say("bring chips")
        asked = hermes.order(open={"session_id": "long"}, say="ok")
        assert "When is poker?" in json.dumps(asked[0]["messages"])
        assert "9 Birch Road" in this_turn(asked)
        assert "New activity" in this_turn(asked) and "Unreviewed: 1 message" in this_turn(asked)

        with engine_on(today.home):
            for number in range(6):
                hermes.order("Long. " * 3000, say=f"Tell me story {number}")
            summarising = hermes.order("Poker is at 14 Alder St.", compress=True)
            assert "Memcal briefs are snapshots" in json.dumps(summarising)
            today.say("and a chair")
            asked = hermes.order(say="where again?")
            assert "CONTEXT COMPACTION" in json.dumps(asked[0]["messages"])
            assert "Unreviewed: 2 messages" in this_turn(asked)

            stored = db.value("SELECT count(*) FROM messages")
            speaker = {"platform": "telegram", "user_id": "42"}
            asked = hermes.order(open=speaker | {"chat_type": "group"}, say="Poker is off.")
            assert (
                "memcal"
                not in json.dumps([asked[0]["messages"][1:], asked[0].get("tools")]).lower()
            )
            assert db.value("SELECT count(*) FROM messages") == stored
            assert "E1 Poker" in this_turn(
                hermes.order(open=speaker | {"chat_type": "dm"}, say="hi")
            )

        with hung_engine(today.home.path):
            for _ in range(2):
                asked = hermes.order(say="where?", environment={"MEMCAL_DEADLINE_SECONDS": "0.2"})
                assert WARNING in this_turn(asked)
                assert "Memcal rendered" not in this_turn(asked)


@pytest.fixture
def provider(today, user, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["hermes"])
    install(today)
    with engine_on(today.home):
        yield Provider(user / ".hermes/plugins/memcal")


def archived(life):
    return life.home.db.rows("SELECT role, text FROM messages WHERE kind = 'turn' ORDER BY id")


@pytest.mark.parametrize(
    "context",
    [
        {"platform": "telegram", "user_id": "7", "chat_type": "dm"},
        {"platform": "discord", "user_id": "42", "chat_type": "dm"},
        {"platform": "telegram", "user_id": "42", "chat_type": "thread"},
        {"platform": "telegram", "user_id": "42"},
        {"platform": "api_server"},
        {"platform": "cli", "agent_context": "subagent"},
    ],
)
def test_anyone_but_the_owner_gets_nothing_and_writes_nothing(today, provider, context):
    provider.initialize("s", **context)
    assert provider.prefetch("hi") == provider.system_prompt_block() == ""
    assert provider.get_tool_schemas() == []
    assert "error" in json.loads(provider.handle_tool_call("memcal_events", {}))
    provider.sync_turn("hi", "hello")
    assert archived(today) == []


@pytest.mark.parametrize(("session", "arguments"), [("bg_1", []), ("s", ["-z", "text"])])
def test_an_unattended_task_is_briefed_but_is_not_the_owner(today, provider, session, arguments):
    sys.argv += arguments
    provider.initialize(session, platform="cli")
    assert "E1 Poker" in provider.prefetch("Poker is off.")
    assert archived(today) == [("notice", "Poker is off.")]


def test_replies_find_their_turns_after_an_interruption_and_a_skipped_prefetch(today, provider):
    provider.initialize("s", platform="cli")
    for text in ("interrupted", "first", "second"):
        provider.prefetch(text)
    provider.sync_turn("first", "one")
    provider.sync_turn("with an image", "three")
    found = [(turn.text, turn.reply) for turn in turn_log.recent(today.home.db)]
    assert found == [
        ("with an image", "three"),
        ("second", ""),
        ("first", "one"),
        ("interrupted", ""),
    ]


def test_other_tools_output_is_archived_but_not_copies_of_messages(today, provider):
    provider.initialize("s", platform="cli")
    calls = [{"id": name, "function": {"name": name}} for name in ("terminal", "memcal_search")]
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": call["id"]} for call in calls
    ]
    messages = [
        {"role": "user", "content": "hi"},
        {"role": "assistant", "tool_calls": calls},
        *results,
    ]
    provider.sync_turn("hi", "hello", messages=messages)
    assert archived(today) == [("user", "hi"), ("assistant", "hello"), ("tool", "terminal")]


def test_tools_added_since_the_plugin_was_installed_appear(provider, user):
    saved = user / ".hermes/plugins/memcal/tools.json"
    saved.write_text("[]")
    assert "memcal_notes" in {tool["name"] for tool in provider.get_tool_schemas()}
    assert "memcal_notes" in saved.read_text()


def test_with_memcal_gone_the_plugin_still_warns(today, user):
    install(today)
    folder = user / ".hermes/plugins/memcal"
    (folder / "memcal.json").write_text(
        json.dumps({"home": str(user), "command": [str(user / "gone")]})
    )
    provider = Provider(folder)
    assert provider.is_available()
    assert provider.get_tool_schemas()
    provider.initialize("s", platform="cli")
    assert provider.prefetch("hi") == WARNING
    assert "freshness unavailable" in provider.handle_tool_call("memcal_brief", {})
