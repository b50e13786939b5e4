"""`memcal hook HOST`. Starts on every prompt, so it imports almost nothing, and never fails."""

import json
import re
import sys
import time
from contextlib import suppress
from zlib import crc32

from memcal_tui.assistants.client import WARNING, Client
from memcal_tui.paths import home_path

PROMPT_EVENTS = {
    "claude-code": "UserPromptSubmit",
    "codex": "UserPromptSubmit",
    "gemini": "BeforeAgent",
}
SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
_REPLY_FIELDS = {"Stop": "last_assistant_message", "AfterAgent": "prompt_response"}
_SIZES = {"codex": {"max_chars": 3000}}
"""Codex moves more than 2,500 tokens to a file, which a full brief in a dense script can reach."""
_USAGE = f"memcal hook takes {' | '.join(PROMPT_EVENTS)}, and the host's JSON on stdin."


def main(arguments: list[str]) -> None:
    """Any exit but 0 would erase the prompt or force the host to go on working."""
    host = arguments[0] if arguments else ""
    with suppress(Exception, KeyboardInterrupt):
        if host not in PROMPT_EVENTS or (sys.stdin and sys.stdin.isatty()):
            print(_USAGE, file=sys.stderr)
            _print(WARNING)
            return
        # Without -P, the project in which the host runs could supply modules of its own.
        client = Client(_home(arguments[1:]), [sys.executable, "-P", "-m", "memcal_tui"], host)
        event, context = _answer(client, sys.stdin.buffer.read() if sys.stdin else b"")
        if context:
            output = {"hookEventName": event, "additionalContext": context}
            _print(json.dumps({"hookSpecificOutput": output}))
        elif host == "gemini":
            _print("{}")


def _home(options: list[str]) -> str:
    """Read by hand: an argument parser is slow to import, and exits 2 on misuse."""
    match options:
        case ["--home", folder, *_]:
            return folder
        case [option, *_] if option.startswith("--home="):
            return option.removeprefix("--home=")
    return home_path()


def _answer(client: Client, given: bytes) -> tuple[str, str]:
    """The event, and the context to add to it."""
    prompted = PROMPT_EVENTS[client.host]
    try:
        payload = dict(json.loads(given.decode("utf-8-sig", errors="replace")))
    except (ValueError, TypeError, RecursionError):
        return prompted, client.warning("")
    event = _text(payload, "hook_event_name") or prompted
    subagent = _text(payload, "agent_id")
    session = f"{_text(payload, 'session_id')} {subagent}".strip()
    size = _SIZES.get(client.host, {})
    if event == prompted:
        prompt, role = _text(payload, "prompt"), "notice" if subagent else "user"
        turn = _turn(payload, prompt)
        return event, _as_facts(client.brief(session, turn, prompt, role=role, **size))
    if event == "SessionStart":
        return event, _as_facts(client.brief(session, None, "", **size))
    if reply := _text(payload, _REPLY_FIELDS.get(event, "")):
        client.archive(session, "", "assistant", reply)
    # When one fires, nothing else will tell it from a prompt that the owner typed.
    for prompt in _scheduled_prompts(payload):
        client.archive(session, "", "scheduled", prompt)
    return event, ""


def _scheduled_prompts(payload: dict[str, object]) -> set[str]:
    """A reply lists all that wait, but cuts long ones. A tool's call has its own one whole."""
    tasks = payload.get("session_crons")
    if payload.get("tool_name") in SCHEDULING_TOOLS:
        tasks = [payload.get("tool_input")]
    return {_text(task, "prompt") for task in tasks} - {""} if isinstance(tasks, list) else set()


def _turn(payload: object, prompt: str) -> str:
    """With the text in it, since a message sent while the host works shares that turn's id."""
    named = (_text(payload, field) for field in ("prompt_id", "turn_id", "timestamp"))
    name = next(filter(None, named), None) or time.time_ns()
    return f"{name} {crc32(prompt.encode(errors='replace')):08x}"


def _as_facts(brief: str) -> str:
    """A command in injected text can be taken for an attack."""
    if "Open memcal_" not in brief:
        return brief
    command = r"(?m)Open (memcal_\w+ [EL]\d+) before giving current details\.$"
    return re.sub(command, r"Its details are unverified until \1 is read.", brief)


def _text(payload: object, field: str) -> str:
    value = payload.get(field) if isinstance(payload, dict) else None
    return value if isinstance(value, str) else ""


def _print(text: str) -> None:
    """Unbuffered: a closed pipe found only at exit would change the exit code."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(text.encode() + b"\n")
