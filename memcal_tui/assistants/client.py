"""The client that adapters share. Standard library only: it is also copied into other programs."""

import json
import os
import socket
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEADLINE_SECONDS = 5.0
"""Under the 8 s after which Hermes drops a prefetch without a word."""
TOOL_SECONDS = 30.0
FAILURES_NAME = "failed-prefetches"
WARNING = (
    "Memcal: freshness unavailable for this turn. Earlier Memcal briefs in this conversation are "
    "out of date, and any plan in them may have changed. Details of plans are unverified until "
    "memcal_brief answers. The owner can find the cause with 'memcal doctor'."
)
STANDING_RULE = (
    "Memcal tracks the owner's plans. Only this turn's Memcal brief is current; earlier briefs, "
    "summaries and answers are not, and memcal_brief gives a new one. A flagged plan is unverified "
    "until memcal_catch_up is read. One memcal_correct with its receipt then records a change, or "
    "one memcal_review with its receipt records that there was none. A plan was updated only if "
    "the outcome was 'applied'."
)
"""Worded as facts, since a command in injected text can be taken for an attack. Codex shows only
the first 250 characters of a server's instructions."""
_FAILURES_BYTES = 64_000
_TEXT_CHARS = 300_000
"""Fits a line of the socket however it is escaped."""


class Failure(Exception):
    """A refusal, or no answer. The message says what to do."""


class Client:
    """Asks the engine or, when none runs, `command`, which starts memcal."""

    def __init__(self, home: str, command: list[str], host: str) -> None:
        self.home, self.command, self.host = home, command, host

    def call(self, method: str, parameters: "dict[str, Any]", seconds: float = 0) -> "Any":
        deadline = time.monotonic() + (seconds or _deadline_seconds())
        try:
            try:
                return self._ask_engine(method, parameters, deadline)
            except TimeoutError:
                raise
            except (OSError, ValueError):
                # Asking again is safe even if the engine died midway: a repeat changes nothing.
                return self._without_engine(method, parameters, deadline)
        except TimeoutError as error:
            raise Failure(
                "Memcal did not answer in time. The owner can check it with 'memcal doctor'."
            ) from error
        except (OSError, ValueError) as error:
            raise Failure(
                f"Memcal cannot be run ({error}). The owner can run 'memcal connect' again."
            ) from error

    def brief(self, session: str, turn: str | None = None, text: str = "", **more: object) -> str:
        """A new brief or else the warning, never nothing. Without a turn, nothing is archived."""
        try:
            if turn is None:
                return str(self.call("brief", more)["text"])
            return str(self.call("prefetch", self._said(session, turn, text) | more)["text"])
        except Exception:
            return self.warning(session)

    def archive(self, session: str, turn: str, role: str, text: str) -> None:
        """Best effort: a record for audit is not worth disturbing the host."""
        try:
            self.call("turn", self._said(session, turn, text) | {"role": role})
        except Failure:
            return

    def warning(self, session: str) -> str:
        """Also leaves a line in the home, since the database may be what failed."""
        name = "".join(filter(str.isprintable, session[:100]))
        try:
            path = os.path.join(self.home, FAILURES_NAME)
            with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "a+b") as log:
                if log.tell() > _FAILURES_BYTES:
                    log.seek(-_FAILURES_BYTES // 2, os.SEEK_END)
                    newest = log.readlines()[1:]
                    log.truncate(0)
                    log.writelines(newest)
                log.write(f"{int(time.time())}\t{self.host}\t{name}\n".encode())
        except OSError:
            pass
        return WARNING

    def _said(self, session: str, turn: str, text: str) -> "dict[str, Any]":
        if len(text) > _TEXT_CHARS:
            text = f"{text[: _TEXT_CHARS // 2]}\n\n{text[-_TEXT_CHARS // 2 :]}"
        return {"session": f"{self.host} {session[:1000]}", "turn": turn[:1000], "text": text}

    def _ask_engine(self, method: str, parameters: "dict[str, Any]", deadline: float) -> "Any":
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        path = os.path.join(self.home, "memcal.sock")
        line = b""
        with socket.socket(socket.AF_UNIX) as engine:
            engine.settimeout(_left(deadline))
            engine.connect(os.readlink(path) if os.path.islink(path) else path)
            engine.sendall(json.dumps(request).encode() + b"\n")
            while not line.endswith(b"\n"):
                engine.settimeout(_left(deadline))
                if not (more := engine.recv(1 << 20)):
                    raise ConnectionResetError
                line += more
        reply = json.loads(line)
        if "error" in reply:
            raise Failure(reply["error"]["message"])
        return reply["result"]

    def _without_engine(self, method: str, parameters: "dict[str, Any]", deadline: float) -> "Any":
        import subprocess

        # The host's own Python settings must not lead memcal to the host's packages.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("PYTHONPATH", "PYTHONHOME")
        }
        try:
            ended = subprocess.run(
                [*self.command, "call", method, "-"],
                input=json.dumps(parameters).encode(),
                env=inherited | {"MEMCAL_HOME": self.home},
                capture_output=True,
                timeout=_left(deadline),
            )
        except subprocess.TimeoutExpired as error:
            raise TimeoutError from error
        if ended.returncode:
            cause = ended.stderr.decode(errors="replace").strip().removeprefix("memcal: ")
            raise Failure(cause or "Memcal ended without an answer. Try again.")
        return json.loads(ended.stdout)


def _deadline_seconds() -> float:
    setting = os.environ.get("MEMCAL_DEADLINE_SECONDS", "")
    return float(setting) if setting.replace(".", "", 1).isdecimal() else DEADLINE_SECONDS


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
