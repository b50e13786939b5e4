"""Whether a host shows that a person typed a prompt. No payload says so, but each leaves signs."""

import json
import os
import time
from contextlib import suppress

_CODEX_SCRIPT_COMMANDS = {"exec", "e"}
_CODEX_LINE_BYTES = 1 << 20
_GEMINI_FILES = "\n--- Content from referenced files ---"
_GEMINI_LOG_SECONDS = 120


def was_typed(host: str, prompt: str, transcript: str) -> bool:
    """False when the signs are missing or cannot be read."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if host == "claude-code":
            return _claude_is_attended()
        if host == "codex":
            return _codex_is_interactive(transcript)
        return _gemini_logged(prompt, transcript)
    return False


def _claude_is_attended() -> bool:
    attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT") != "cli":
        return attended == "1"
    # `cat mail | claude` counts as attended, and submits the mail as a prompt. Only Linux shows it.
    with suppress(OSError, KeyError):
        stdin = os.readlink(f"/proc/{os.environ['CLAUDE_PID']}/fd/0")
        if not stdin.startswith(("/dev/pts/", "/dev/tty")):
            return False
    return attended != "0"


def _codex_is_interactive(transcript: str) -> bool:
    with open(transcript, "rb") as lines:
        source = json.loads(lines.readline(_CODEX_LINE_BYTES))["payload"]["source"]
    # The transcript tells only how the session began, and `codex exec resume` can continue it.
    return source in ("cli", "vscode") and _CODEX_SCRIPT_COMMANDS.isdisjoint(_codex_arguments())


def _codex_arguments() -> list[str]:
    """Of the Codex that runs this hook, directly or through a shell. Only Linux shows them."""
    process = str(os.getppid())
    with suppress(OSError):
        for _ in range(2):
            with open(f"/proc/{process}/cmdline", "rb") as file:
                program, *arguments = os.fsdecode(file.read()).split("\0")
            if os.path.basename(program).startswith("codex"):
                return arguments
            with open(f"/proc/{process}/stat", "rb") as file:
                process = file.read().rpartition(b")")[2].split()[1].decode()
    return []


def _gemini_logged(prompt: str, transcript: str) -> bool:
    """Its input box, and nothing else, adds to `logs.json`, before any command is expanded."""
    if not transcript:
        return False
    with open(os.path.join(os.path.dirname(os.path.dirname(transcript)), "logs.json"), "rb") as log:
        status = os.fstat(log.fileno())
        # Room for the last entry, if it is this prompt, with every character escaped.
        log.seek(max(status.st_size - 6 * len(prompt) - 1000, 0))
        last = json.loads(b"[{" + log.read().rpartition(b"\n  {")[2])[0]
    recent = time.time() - status.st_mtime < _GEMINI_LOG_SECONDS
    return recent and str(last["message"]).split() == prompt.partition(_GEMINI_FILES)[0].split()
