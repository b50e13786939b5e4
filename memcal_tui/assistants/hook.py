"""`memcal hook HOST`. Starts on every prompt, so it imports almost nothing, and never fails."""

import json
import re
import sys
import time
from contextlib import closing, suppress
from zlib import crc32

from memcal_tui.assistants.client import STANDING_RULE, WARNING, Client, Failure
from memcal_tui.assistants.prompt_origin import was_typed
from memcal_tui.paths import home_path
from memcal_tui.startup import import_msgspec_alone

PROMPT_EVENTS = {
    "claude-code": "UserPromptSubmit",
    "codex": "UserPromptSubmit",
    "gemini": "BeforeAgent",
}
SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
GEMINI_SUBAGENT_TOOL = "invoke_agent"
_REPLY_FIELDS = {"Stop": "last_assistant_message", "AfterAgent": "prompt_response"}
_SIZES = {"codex": {"max_chars": 3000}}
"""Codex moves more than 2,500 tokens to a file, which a full brief in a dense script can reach."""
_TASK_CHARS = 2000
_USAGE = f"memcal hook takes {' | '.join(PROMPT_EVENTS)}, and the host's JSON on stdin."


class _HookClient(Client):
    """Already runs as memcal, so with no engine it opens the database itself."""

    def _without_engine(
        self, method: str, parameters: dict[str, object], deadline: float
    ) -> object:
        import gc
        import threading

        # The process is about to end, so looking for garbage is wasted.
        gc.disable()
        answers: list[object] = []
        # A thread, since nothing interrupts SQLite while it waits for a lock or a disk.
        worker = threading.Thread(
            target=lambda: answers.append(_call_directly(self.home, method, parameters)),
            daemon=True,
        )
        worker.start()
        worker.join(deadline - time.monotonic())
        if not answers:
            raise TimeoutError
        if isinstance(answers[0], Failure):
            raise answers[0]
        return answers[0]


def _call_directly(folder: str, method: str, parameters: dict[str, object]) -> object:
    """The result, or the failure."""
    try:
        import_msgspec_alone()
        from memcal_tui import precomputed

        with precomputed.kept_in(folder):
            from memcal_tui.api import rpc
            from memcal_tui.home import Home

            with closing(Home(folder)) as home:
                return rpc.call(home, method, rpc.decode(json.dumps(parameters).encode()))
    except Exception as error:
        from pathlib import Path

        from memcal_tui.api.failures import describe

        return Failure(describe(error, Path(folder)))


def main(arguments: list[str]) -> None:
    """Any exit but 0 would erase the prompt or force the host to go on working."""
    host = arguments[0] if arguments else ""
    with suppress(Exception, KeyboardInterrupt):
        if host not in PROMPT_EVENTS or (sys.stdin and sys.stdin.isatty()):
            print(_USAGE, file=sys.stderr)
            _print(WARNING)
            return
        client = _HookClient(_home(arguments[1:]), [], host)
        if output := _answer(client, sys.stdin.buffer.read() if sys.stdin else b""):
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


def _answer(client: Client, given: bytes) -> dict[str, object]:
    """What the host is to add for this event, if anything."""
    prompted = PROMPT_EVENTS[client.host]
    try:
        payload = dict(json.loads(given.decode("utf-8-sig", errors="replace")))
    except (ValueError, TypeError, RecursionError):
        return _context(prompted, client.warning(""))
    event = _text(payload, "hook_event_name") or prompted
    subagent = _text(payload, "agent_id")
    session = f"{_text(payload, 'session_id')} {subagent}".strip()
    size = _SIZES.get(client.host, {})
    if event == prompted:
        prompt = _text(payload, "prompt")
        typed = was_typed(client.host, prompt, _text(payload, "transcript_path"))
        role = "notice" if subagent else "user" if typed else "unverified"
        turn = _turn(payload, prompt)
        return _context(event, client.brief(session, turn, prompt, role=role, **size))
    if event in ("SessionStart", "SubagentStart"):
        return _context(event, client.brief(session, None, "", **size))
    if event == "BeforeTool" and payload.get("tool_name") == GEMINI_SUBAGENT_TOOL:
        # Gemini fires no hook in a subagent, so the brief goes with its task.
        asked = payload["tool_input"]
        task = _text(asked, "prompt")
        brief = _as_context(client.brief(session, None, "", query=task[:_TASK_CHARS]))
        return {"hookEventName": event, "tool_input": asked | {"prompt": f"{task}\n\n{brief}"}}
    if reply := _text(payload, _REPLY_FIELDS.get(event, "")):
        client.archive(session, "", "assistant", reply)
    # When one fires, nothing else will tell it from a prompt that the owner typed.
    for prompt in _scheduled_prompts(payload):
        client.archive(session, "", "scheduled", prompt)
    return {}


def _context(event: str, brief: str) -> dict[str, object]:
    return {"hookEventName": event, "additionalContext": _as_context(brief)}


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


def _as_context(brief: str) -> str:
    """With the rule, which every host cuts or drops when the MCP server sends it."""
    if "Open memcal_" in brief:
        # A command in injected text can be taken for an attack.
        command = r"(?m)Open (memcal_\w+ [EL]\d+) before giving current details\.$"
        brief = re.sub(command, r"Its details are unverified until \1 is read.", brief)
    return f"{brief}\n\n{STANDING_RULE}"


def _text(payload: object, field: str) -> str:
    value = payload.get(field) if isinstance(payload, dict) else None
    return value if isinstance(value, str) else ""


def _print(text: str) -> None:
    """Unbuffered: a closed pipe found only at exit would change the exit code."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(text.encode() + b"\n")
