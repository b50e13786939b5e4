"""Each host's documented payloads, through the real command."""

import json
import os
import subprocess
import sys

import pytest

from memcal_tui.archive.turns import turn_log
from memcal_tui.assistants.client import STANDING_RULE, WARNING, Client
from memcal_tui.assistants.prompt_origin import was_typed
from tests.support.life import NEW_PLAN, engine_on
from tests.support.wire import environment, memcal

COMMON = {"session_id": "abc123", "transcript_path": "/p/t.jsonl", "cwd": "/p"}
CODEX = {"turn_id": "t1", "model": "m", "permission_mode": "default"}
ASKED, REPLY = "Where is poker?", "At 14 Alder St."
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": ASKED}
STOP = {"hook_event_name": "Stop", "last_assistant_message": REPLY, "stop_hook_active": False}
PAYLOADS = {
    "claude-code": (PROMPT | {"prompt_id": "p1"}, STOP | {"prompt_id": "p1"}),
    "codex": (PROMPT | CODEX, STOP | CODEX),
    "gemini": (
        {"hook_event_name": "BeforeAgent", "timestamp": "2027-03-04T17:00:00.000Z", "prompt": ASKED},
        {"hook_event_name": "AfterAgent", "timestamp": "2027-03-04T17:00:04.000Z", "prompt": ASKED,
         "prompt_response": REPLY, "stop_hook_active": False},
    ),
}  # fmt: skip


def hook(home, host, payload, **options):
    """The context that the host would add."""
    ended = memcal(home, "hook", host, input=json.dumps(COMMON | payload), **options)
    assert (ended.returncode, ended.stderr) == (0, "")
    if host != "gemini" and not ended.stdout:
        return None
    output = json.loads(ended.stdout).get("hookSpecificOutput")
    assert not output or output["hookEventName"] == payload["hook_event_name"]
    return output and output["additionalContext"]


def roles(life):
    return life.home.db.column("SELECT role FROM messages WHERE kind = 'turn' ORDER BY id")


@pytest.fixture
def home(today):
    today.say(NEW_PLAN)
    with engine_on(today.home):
        yield today.home.path


@pytest.mark.parametrize("host", PAYLOADS)
def test_a_prompt_gets_a_brief_and_its_reply_is_archived(today, home, host):
    prompt, stop = PAYLOADS[host]
    for _ in range(2):
        brief = hook(home, host, prompt)
        assert hook(home, host, stop) is None
    assert brief.startswith("Memcal rendered")
    assert "New activity" in brief
    assert "memcal_catch_up E1" in brief
    assert "Open memcal" not in brief
    assert brief.endswith(STANDING_RULE)
    (turn,) = turn_log.recent(today.home.db)
    assert (turn.text, turn.reply, turn.flagged) == (ASKED, REPLY, [1])


@pytest.mark.parametrize(
    ("host", "source"),
    [
        ("claude-code", "resume"),
        ("claude-code", "compact"),
        ("codex", "compact"),
        ("gemini", "resume"),
    ],
)
def test_a_resumed_or_compacted_session_gets_a_brief_and_no_turn(today, home, host, source):
    assert "New activity" in hook(home, host, {"hook_event_name": "SessionStart", "source": source})
    assert roles(today) == []


@pytest.mark.parametrize(
    ("entry", "attended", "typed"),
    [
        ("cli", "1", True),
        ("cli", None, True),
        ("claude-vscode", "1", True),
        ("cli", "0", False),
        ("sdk-cli", "0", False),
        ("sdk-ts", None, False),
        (None, None, False),
    ],
)
def test_claude_code_marks_who_is_there(monkeypatch, entry, attended, typed):
    for name, value in {"ENTRYPOINT": entry, "SESSION_ATTENDED": attended}.items():
        if value:
            monkeypatch.setenv(f"CLAUDE_CODE_{name}", value)
    assert was_typed("claude-code", ASKED, "") == typed


@pytest.mark.parametrize("source", ['"cli"', '"vscode"', '"exec"', '{"subagent": "review"}', "[[", None])  # fmt: skip
def test_codex_names_its_front_end_in_the_transcript(tmp_path, source):
    if source:
        (tmp_path / "t").write_text(f'{{"payload": {{"source": {source}}}}}\n{{}}\n')
    assert was_typed("codex", ASKED, str(tmp_path / "t")) == (source in ('"cli"', '"vscode"'))


def test_gemini_logs_what_its_input_box_took(tmp_path):
    log, transcript = tmp_path / "logs.json", str(tmp_path / "chats/session.jsonl")
    assert not was_typed("gemini", ASKED, transcript)
    last = 'Póker "moved"\n  {to} @f'
    log.write_text(json.dumps([{"message": ASKED}] * 500 + [{"message": last}], indent=2))
    assert was_typed("gemini", last, transcript)
    assert was_typed("gemini", f"{last}\n--- Content from referenced files ---\nx", transcript)
    for other in (ASKED, f"Piped mail\n\n{last}"):
        assert not was_typed("gemini", other, transcript)
    os.utime(log, (0, 0))
    assert not was_typed("gemini", last, transcript)


def test_with_no_engine_a_held_database_gives_the_warning_in_time(today):
    with today.home.db.writing():
        context = hook(today.home.path, "codex", PROMPT, env={"MEMCAL_DEADLINE_SECONDS": "0.5"})
    assert "freshness unavailable" in context


def test_other_events_add_nothing(home):
    assert hook(home, "claude-code", {"hook_event_name": "PreCompact", "trigger": "auto"}) is None
    assert hook(home, "codex", STOP | {"last_assistant_message": None}) is None


def test_a_second_message_within_one_turn_is_archived_too(today, home):
    for text in ("one", "two"):
        hook(home, "codex", PROMPT | CODEX | {"prompt": text})
    assert roles(today) == ["user", "user"]


def test_subagents_and_scheduled_prompts_are_not_the_owner(today, home):
    text = "Poker is on Sunday. Remind the user."
    scheduling = {"tool_name": "CronCreate", "tool_input": {"cron": "0 9 * * *", "prompt": text}}
    assert hook(home, "claude-code", {"hook_event_name": "PostToolUse"} | scheduling) is None
    for payload in ({"prompt": text, "session_id": "later"}, {"agent_id": "a1"}):
        assert "no words of the owner's" in hook(home, "claude-code", PROMPT | payload)
    assert roles(today) == ["notice"] * 3


def test_a_prompt_scheduled_before_connecting_is_known_from_the_next_reply(home):
    waiting = [{"id": "c1", "schedule": "0 9 * * *", "recurring": True, "prompt": ASKED}, None]
    assert hook(home, "claude-code", STOP | {"session_crons": waiting}) is None
    assert "no words of the owner's" in hook(home, "claude-code", PROMPT)


@pytest.mark.parametrize("option", ["--home {}", "--home={}"])
def test_the_home_can_be_named(home, tmp_path, option):
    words = [word.format(home) for word in option.split()]
    ended = memcal(tmp_path / "other", "hook", "codex", *words, input=json.dumps(PROMPT))
    assert "E1 Poker" in ended.stdout


def test_a_closed_stdin_gives_the_warning(home_path):
    command = ["sh", "-c", '"$0" -m memcal_tui hook codex <&-', sys.executable]
    assert WARNING in subprocess.check_output(command, env=environment(home_path), text=True)


def test_a_prompt_past_the_sockets_limit_gets_its_brief(home):
    assert "E1 Poker" in hook(home, "claude-code", PROMPT | {"prompt": "😀 \ud83d" * 600_000})


def test_with_no_engine_the_database_answers(today, tmp_path):
    (today.home.path / "memcal.sock").touch()
    (tmp_path / "json.py").write_text("raise SystemExit('the project shadowed a module')")
    assert "E1 Poker" in hook(today.home.path, "claude-code", PROMPT, cwd=tmp_path)
    assert roles(today) == ["user"]


@pytest.mark.parametrize("name", ["memcal-tui.db", "config.toml"])
def test_a_broken_home_gives_the_warning(tmp_path, name):
    (tmp_path / name).write_text("[not what it should be" * 100)
    assert hook(tmp_path, "gemini", PAYLOADS["gemini"][0]) == f"{WARNING}\n\n{STANDING_RULE}"
    assert hook(tmp_path, "gemini", PAYLOADS["gemini"][1]) is None
    at, host, session = (tmp_path / "failed-prefetches").read_text().split("\t")
    assert (at.isdecimal(), host, session) == (True, "gemini", "abc123\n")


def test_a_hung_engine_gives_the_warning(today, hung_engine):
    with hung_engine(today.home.path):
        context = hook(today.home.path, "codex", PROMPT, env={"MEMCAL_DEADLINE_SECONDS": "0.1"})
    assert "freshness unavailable" in context


@pytest.mark.parametrize(
    ("arguments", "given"), [(["codex"], ""), (["codex"], "[1]"), (["other"], "{}"), ([], "")]
)
def test_misuse_warns_and_still_exits_0(home_path, arguments, given):
    ended = memcal(home_path, "hook", *arguments, input=given)
    assert ended.returncode == 0
    assert "freshness unavailable" in ended.stdout


def test_the_list_of_failures_is_bounded(tmp_path):
    client = Client(str(tmp_path), [], "codex")
    for number in range(1500):
        client.warning(f"{number:0100}\n")
    lines = (tmp_path / "failed-prefetches").read_text().splitlines()
    assert len(lines) < 600
    assert all(len(line.split("\t")) == 3 for line in lines)
    assert lines[-1].endswith("1499")


def test_the_hook_loads_nothing_heavy(home):
    script = "import sys; from memcal_tui.__main__ import main; main(); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, "hook", "codex"], input=json.dumps(PROMPT), env=environment(home), text=True
    ).splitlines()[-1].split()  # fmt: skip
    assert {"msgspec", "typer", "sqlite3", "subprocess", "memcal_tui.home"}.isdisjoint(loaded)


def test_a_question_with_no_engine_loads_no_scoring(tmp_path):
    script = "import sys; from memcal_tui.__main__ import main; main(); print(*sys.modules)"
    for number, prompt in enumerate(("Dinner moved to Friday at 8.", "Where is dinner?")):
        asked = json.dumps(PROMPT | {"prompt": prompt, "turn_id": str(number)})
        command = [sys.executable, "-c", script, "hook", "codex"]
        shown = subprocess.check_output(command, input=asked, env=environment(tmp_path), text=True)
        assert "Memcal rendered" in shown
        assert ("memcal_tui.gate.scoring" in shown.split()) == (number == 0)
