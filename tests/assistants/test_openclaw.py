"""The OpenClaw plugin under Node, and in the real program.

The real program takes minutes and needs Node 24, so it runs only with MEMCAL_TEST_OPENCLAW=1.
"""

import json
import os
import shutil
import subprocess
import time

import pytest

from memcal_tui.archive.turns import turn_log
from memcal_tui.assistants import connect
from memcal_tui.assistants.client import STANDING_RULE, WARNING
from memcal_tui.assistants.connect.openclaw_setup import plugin_folder
from tests.support.life import engine_on
from tests.support.poker_story import MOVE, catch_up_and_correct, cite_the_prompt
from tests.support.programs import MODEL_URL, Program
from tests.support.scripted_model import ModelHandler
from tests.support.servers import eventually

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
real = pytest.mark.skipif(
    not os.environ.get("MEMCAL_TEST_OPENCLAW"), reason="set MEMCAL_TEST_OPENCLAW=1, with Node 24"
)

MAIN = "agent:main:main"
TERMINAL = {"sessionKey": MAIN, "channel": "webchat", "chatId": MAIN}
OWNER = {"sessionKey": MAIN, "channel": "telegram", "senderId": "7", "chatId": "7"}
JOINED = {"bindings": [{"session": {"groupScope": "main"}}]}
TURNS = [
    ("The owner's message", TERMINAL),
    ("The owner's message", OWNER),
    ("The owner's message", OWNER | {"chatId": "D1"}),
    ("The owner's message", OWNER | {"config": JOINED}),
    ("it only proposes", {"sessionKey": MAIN}),
    ("is not evidence", {"sessionKey": MAIN, "trigger": "heartbeat"}),
    ("is not evidence", TERMINAL | {"inputProvenance": {"kind": "internal_system"}}),
    (None, {"sessionKey": MAIN, "inputProvenance": {"kind": "inter_session"}}),
    (None, OWNER | {"senderId": "8", "chatId": "8"}),
    (None, OWNER | {"channel": "discord"}),
    (None, OWNER | {"sessionKey": "agent:main:telegram:group:-5", "chatId": "-5"}),
    (None, OWNER | {"chatId": "-5", "config": JOINED}),
    (None, OWNER | {"chatId": "-5", "config": {"session": {"scope": "global"}}}),
    (None, TERMINAL | {"senderId": "cli"}),
    (None, TERMINAL | {"chatId": "webchat"}),
    *((None, {"sessionKey": f"agent:main:{kind}:1"}) for kind in ("hook", "cron", "subagent", "telegram:direct")),
]  # fmt: skip
AS_OPENCLAW = """const plugin = (await import(process.argv[1])).default;
for (const [number, turn] of JSON.parse(process.argv[2]).entries()) {
  const hooks = {}, tools = {}, context = { ...turn, sessionId: "s", runId: `r${number}` };
  plugin.register({
    config: turn.config,
    on(name, handler) { hooks[name] = handler; },
    registerTool(make, { name }) { tools[name] = make; },
  });
  const tool = tools.memcal_brief({ sessionKey: turn.sessionKey, messageChannel: turn.channel,
    requesterSenderId: turn.senderId, deliveryContext: { to: turn.chatId } });
  const added = await hooks.before_prompt_build({ prompt: "Hello" }, context);
  const result = await tool?.execute("call", {});
  await hooks.agent_end({ success: true, messages: [{ role: "assistant", content: "Hi" }] }, context);
  console.log(JSON.stringify([added?.prependContext ?? "", result?.content[0].text ?? ""]));
}
"""


def connected(life):
    target = connect.target(life.home, "openclaw", owners=["telegram:7"])
    connect.apply(life.home, connect.plan(life.home, target))
    return (plugin_folder(target) / "index.js").as_uri()


def under_node(plugin, turns):
    """The brief and a tool's result, for each turn."""
    command = ["node", "--input-type=module", "--eval", AS_OPENCLAW, plugin, json.dumps(turns)]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def test_only_the_owner_gets_the_brief_and_tools_and_is_archived(today):
    with engine_on(today.home):
        results = under_node(connected(today), [turn for _, turn in TURNS])
    for (expected, turn), (brief, result) in zip(TURNS, results, strict=True):
        assert expected in brief if expected else not brief, turn
        assert ("E1 Poker" in result) == bool(expected), turn
    replies = [turn.reply for turn in turn_log.recent(today.home.db)]
    assert replies == ["Hi" for expected, _ in TURNS if expected]


def test_a_broken_home_gives_the_warning(today):
    plugin = connected(today)
    today.configure("[broken")
    ((brief, result),) = under_node(plugin, [TERMINAL])
    assert brief == WARNING
    assert "config.toml cannot be used" in result
    assert "\topenclaw\ts\n" in (today.home.path / "failed-prefetches").read_text()


@pytest.fixture
def program(today, monkeypatch):
    with Program("openclaw", today.home.path) as program:
        monkeypatch.setenv("HOME", str(program.user))
        connected(today)
        yield program


@real
def test_the_poker_story_and_a_scripted_prompt(today, program):
    def turn(text, steps):
        program.model.steps, program.model.requests = steps, []
        ended = program.run("openclaw", "agent", "--local", "--session-id", "s1", "-m", text)
        assert ended.returncode == 0, ended.stderr
        return program.model.requests

    assert "may be piped or scripted text" in turn(MOVE, cite_the_prompt())[-1].text
    assert today.event("E1")["location"] == "14 Alder St"
    today.say(MOVE)
    first, *_ = turn("Where is poker?", catch_up_and_correct())
    assert first.text.count("Memcal rendered") == 1
    assert STANDING_RULE in first.text
    assert today.event("E1")["location"] == "9 Birch Road"
    assert turn_log.recent(today.home.db)[0].reply == "Poker is now at 9 Birch Road."


def telegram(updates, sent):
    """A handler that also answers as Telegram's Bot API."""

    class Handler(ModelHandler):
        def do_POST(self):
            if not self.path.startswith("/bot"):
                return super().do_POST()
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            method = self.path.partition("?")[0].rpartition("/")[2]
            bot = {"id": 1, "is_bot": True, "first_name": "Bot", "username": "the_bot"}
            results = {"getMe": bot, "getWebhookInfo": {"url": ""}}
            if method == "getUpdates":
                time.sleep(0.2)
                results[method] = [updates.pop()] if updates else []
            elif method == "sendMessage":
                sent.append(method)
                results[method] = {"message_id": 100 + len(sent), "chat": {"id": 7}}
            answer = {"ok": True, "result": results.get(method, True)}
            return self._send(200, "application/json", json.dumps(answer))

        do_GET = do_POST

    return Handler


@real
def test_through_the_gateway_only_the_owners_direct_chat_is_served(today, program):
    path = program.user / ".openclaw/openclaw.json"
    channel = {"botToken": "1:dummy", "apiRoot": MODEL_URL, "allowFrom": ["*"], "dmPolicy": "open"}
    channel |= {"groupPolicy": "open", "groups": {"*": {"requireMention": False}}}
    gateway = {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "dummy"}}
    more = {"channels": {"telegram": channel}, "gateway": gateway}
    path.write_text(json.dumps(json.loads(path.read_text()) | more))
    updates, sent, model = [], [], program.model
    program.handler = telegram(updates, sent)
    model.is_aside = lambda request: not request.tools

    def say(number, sender, chat, steps=()):
        model.steps, model.requests, before = list(steps), [], len(sent)
        message = {"message_id": number, "date": int(time.time()), "text": MOVE}
        message["from"] = {"id": sender, "is_bot": False, "first_name": "Someone"}
        message["chat"] = {"id": chat, "type": "private" if chat > 0 else "supergroup"}
        updates.append({"update_id": number, "message": message})
        eventually(lambda: len(sent) > before and not model.steps, 240)
        return model.requests[0]

    with program.in_terminal("openclaw", "gateway", "run"):
        for request in (say(1, 8, 8), say(2, 7, -1005)):
            assert "E1 Poker" not in request.text
            assert "memcal_correct" not in request.tools
        assert not turn_log.recent(today.home.db)
        assert "E1 Poker" in say(3, 7, 7, cite_the_prompt()).text
        eventually(lambda: today.event("E1")["location"] == "9 Birch Road")
