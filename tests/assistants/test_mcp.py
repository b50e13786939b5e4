import json

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from memcal_tui.api.assistant import OPERATIONS, tools
from memcal_tui.errors import Refusal
from tests.support.life import NEW_PLAN
from tests.support.wire import MEMCAL


def connected(home, **options):
    server = StdioServerParameters(command=MEMCAL, args=["mcp"], env={"MEMCAL_HOME": str(home)})
    return Client(server, **options)


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
async def test_the_official_client_drives_every_tool(today, options):
    moved, chatter = today.say(NEW_PLAN), today.say("see you all")
    lunch = today.say("Lunch on 1 June 2099. Ana is vegan.", thread="ana", sender="Ana")
    async with connected(today.home.path, **options) as client:
        offered = {tool.name: tool for tool in (await client.list_tools()).tools}
        used = set()

        async def call(name, **arguments):
            used.add(name := f"memcal_{name}")
            jsonschema.validate(arguments, offered[name].input_schema)
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        def quoting(message, quote):
            return [{"message": message, "quote": quote}]

        assert "New activity" in (await call("brief"))["text"]
        assert (await call("events", flagged=True))["events"][0]["new"] == 2
        assert (await call("activity", event="E1"))["messages"][0]["id"] == moved
        assert moved in (await call("catch_up"))["leads"]
        assert (await call("changes"))["changes"][0]["item"] == "E1"
        assert (await call("search", query="birch"))["messages"][0]["id"] == moved
        assert (await call("message", message=moved))["text"] == NEW_PLAN
        place = {"location": "9 Birch Road", "end": None}
        assert (
            await call("correct", event="E1", set=place, evidence=quoting(moved, "9 Birch Road"))
        )["outcome"] == "applied"
        assert (await call("review", event="E1", messages=[chatter]))["reviewed"] == 1
        assert (await call("event", event="E1"))["new"] == 0
        assert (
            await call("add", title="Lunch", start="2099-06-01", evidence=quoting(lunch, "Lunch"))
        )["event"] == "E2"
        await call(
            "remember",
            subject="Ana",
            attribute="diet",
            value="vegan",
            evidence=quoting(lunch, "Ana is vegan"),
        )
        assert "vegan" in json.dumps(await call("notes", query="Ana"))
        await call("track", kind="todo", title="Cook vegan", evidence=quoting(lunch, "is vegan"))
        assert (await call("loose_ends"))["loose_ends"][0]["id"] == "L3"
        assert (
            used
            == set(offered)
            == {f"memcal_{name}" for name, each in OPERATIONS.items() if each.tool}
        )

        for name, arguments, remedy in [
            ("memcal_review", {"messages": [chatter]}, "needs 'event'"),
            ("memcal_event", {"event": "E9"}, "the list of events"),
            ("memcal_event", {"id": "E1"}, "takes: event"),
            ("memcal_prefetch", {}, "Use one of: memcal_brief"),
        ]:
            refused = await client.call_tool(name, arguments)
            assert refused.is_error
            assert remedy in refused.content[0].text
        writing = {name for name, tool in offered.items() if not tool.annotations.read_only_hint}
        assert writing == {
            "memcal_add",
            "memcal_correct",
            "memcal_review",
            "memcal_remember",
            "memcal_track",
        }
        (resource,) = (await client.list_resources()).resources
        assert "9 Birch Road" in (await client.read_resource(resource.uri)).contents[0].text


async def test_a_broken_home_gives_the_warning(tmp_path):
    (tmp_path / "memcal-tui.db").write_text("not a database" * 100)
    async with connected(tmp_path) as client:
        result = await client.call_tool("memcal_brief", {})
        resource = await client.read_resource("memcal://brief")
    assert result.is_error
    assert "freshness unavailable" in result.content[0].text
    assert "freshness unavailable" in resource.contents[0].text


def test_schemas_suit_strict_hosts():
    for tool in tools.described():
        jsonschema.Draft202012Validator.check_schema(tool["parameters"])
        assert "$ref" not in json.dumps(tool)
        assert 0 < len(tool["description"].encode()) < 2048
        assert all("type" in field for field in tool["parameters"]["properties"].values())


def test_a_result_that_a_host_would_cut_is_refused(life):
    life.plan(recurrence="FREQ=DAILY", text="Poker daily from Saturday at 8 pm")
    with pytest.raises(Refusal, match="Ask for less"):
        tools.call(life.home, "memcal_events", {"to": "2029-01-01"})
