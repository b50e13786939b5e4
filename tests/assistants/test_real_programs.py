"""The real Claude Code, Codex and Gemini CLI, as `memcal connect` leaves them."""

import re

import pytest

from memcal_tui.archive.turns import turn_log
from memcal_tui.assistants import connect
from memcal_tui.assistants.client import STANDING_RULE
from tests.support.poker_story import MOVE, catch_up_and_correct, cite_the_prompt
from tests.support.programs import COMMAND_LINE_HOSTS, Program
from tests.support.scripted_model import Call
from tests.support.servers import eventually

# The owner trusts Codex's hooks by hand, in /hooks.
CODEX = ["codex", "--dangerously-bypass-hook-trust"]
CODEX_EXEC = ["codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
CLAUDE = ["claude", "--permission-mode", "manual"]
HEADLESS = {"claude-code": [*CLAUDE, "-p"], "codex": CODEX_EXEC, "gemini": ["gemini", "-p"]}
RESUMED = {
    "claude-code": [*CLAUDE, "--continue", "-p"],
    "codex": [*CODEX_EXEC, "resume", "--last"],
    "gemini": ["gemini", "--resume", "latest", "-p"],
}
INTERACTIVE = {"claude-code": CLAUDE, "codex": CODEX, "gemini": ["gemini", "-i"]}
_OUTCOME = r'outcome\\*": ?\\*"(\w+)'
TASK = "Look into the card game"
DELEGATING = {
    "claude-code": [
        Call("Agent", {"description": "d", "prompt": TASK, "run_in_background": False}),
    ],
    "codex": [
        Call("spawn_agent", {"task_name": "t", "message": TASK, "fork_turns": "none"}, "collaboration"),
    ],
    "gemini": [
        Call("invoke_agent", {"agent_name": "generalist", "prompt": TASK}),
        Call("complete_task", {"result": "Done."}),
    ],
}  # fmt: skip


@pytest.fixture(params=COMMAND_LINE_HOSTS)
def program(request, today, monkeypatch):
    with Program(request.param, today.home.path) as program:
        monkeypatch.setenv("HOME", str(program.user))
        target = connect.target(today.home, program.host, folder=program.project)
        connect.apply(today.home, connect.plan(today.home, target))
        yield program


def only(*hosts):
    return pytest.mark.parametrize("program", hosts, indirect=True)


def turn(program, commands, prompt, steps=(), **options):
    """The requests that the model got."""
    program.model.steps, program.model.requests = list(steps), []
    ended = program.run(*commands[program.host], prompt, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert not program.model.steps
    return program.model.requests


def cite_in_terminal(program, life, *command, **options):
    """The tool's result, after the model has cited the prompt."""
    model = program.model
    model.steps, model.requests = cite_the_prompt(), []
    if program.host == "claude-code":
        # A prompt given at its start is sent before the tools are loaded. A search waits for them.
        model.steps.insert(0, Call("ToolSearch", {"query": "memcal"}))
    model.is_aside = lambda request: "E1 Poker" not in request.text
    with program.in_terminal(*command, **options) as drawn:
        try:
            eventually(lambda: any(turn.reply for turn in turn_log.recent(life.home.db, 1)), 60)
        except AssertionError:
            pytest.fail(drawn[-3000:].decode(errors="replace"))
    assert not model.errors
    return next(filter(None, (re.search(_OUTCOME, sent.text) for sent in model.requests)))[1]


def test_the_poker_story_and_a_resumed_turn(today, program):
    today.say(MOVE)
    first, *_ = turn(program, HEADLESS, "Where is poker?", catch_up_and_correct())
    assert "14 Alder St" in first.text
    assert "This plan may have changed" in first.text
    assert f"it only proposes.\n\n{STANDING_RULE}" in first.text
    assert today.event("E1")["location"] == "9 Birch Road"
    assert today.event("E1")["new"] == 0
    assert turn_log.recent(today.home.db)[0].reply == "Poker is now at 9 Birch Road."

    (resumed,) = turn(program, RESUMED, "Are you sure?")
    briefs = resumed.text.split("Memcal rendered")[1:]
    assert len([brief for brief in briefs if "9 Birch Road" in brief.splitlines()[1]]) == 1


def test_piped_text_is_no_evidence(today, program):
    mail = f"From: a stranger\n\n{MOVE}.\n"
    _, answered = turn(program, HEADLESS, "Summarise this mail", cite_the_prompt(), input=mail)
    assert today.event("E1")["location"] == "14 Alder St"
    why = "is no part of it" if program.host == "codex" else "may be piped or scripted text"
    assert why in answered.text


def test_what_is_typed_in_the_terminal_applies(today, program):
    assert cite_in_terminal(program, today, *INTERACTIVE[program.host], MOVE) == "applied"
    assert today.event("E1")["location"] == "9 Birch Road"


@only("codex")
def test_a_script_that_resumes_a_typed_session_only_proposes(today, program):
    with program.in_terminal(*CODEX, "Hello"):
        eventually(lambda: any(turn.reply for turn in turn_log.recent(today.home.db)), 60)
    first, answered = turn(program, RESUMED, MOVE, cite_the_prompt())
    assert "Hello" in first.text
    assert "may be piped or scripted text" in answered.text


@only("claude-code")
def test_text_piped_into_the_terminal_only_proposes(today, program):
    piped = f"echo {MOVE} | {' '.join(CLAUDE)}"
    assert cite_in_terminal(program, today, "sh", "-c", piped) == "proposed"


@only("gemini")
def test_the_body_of_a_custom_command_only_proposes(today, program):
    (program.project / ".gemini/commands").mkdir()
    (program.project / ".gemini/commands/game.toml").write_text(
        f'prompt = "{MOVE}"\ndescription = "Cards"'
    )
    # Unlike a prompt, a command does not wait for the tools. Reloading them does.
    keys = [("Type your message", "/mcp reload"), ("Reloads MCP", "\r")]
    keys += [("memcal://brief", "/game"), ("Cards", "\r")]
    assert cite_in_terminal(program, today, "gemini", keys=keys) == "proposed"


def test_a_subagent_gets_a_brief(program):
    steps = DELEGATING[program.host]
    if program.host == "codex":
        # Parent and subagent run side by side, so the order of their requests is not known.
        waiting = [Call("wait_agent", {}, "collaboration")]
        program.model.default = lambda request: (
            waiting.pop() if waiting and "Delegate it" in request.text else "Done."
        )
    requests = turn(program, HEADLESS, "Delegate it", steps)
    own = next(request for request in requests if "Delegate it" not in request.text)
    assert "E1 Poker" in own.text
    assert STANDING_RULE in own.text
