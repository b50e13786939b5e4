"""The text of a mail's PDFs. A child process opens them, so that none can stall or crash a pass."""

import atexit
import json
import os
import re
import selectors
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from memcal_tui import limits
from memcal_tui.sources.mail.mime import MimePart
from memcal_tui.sources.records import READ_FROM
from memcal_tui.text import printable

_REUSED_SECONDS = 5
"""Starting a child costs more than most files do. One that has waited longer is replaced."""
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
_QUOTE_MARK = re.compile("^(?=>)", re.MULTILINE)
_WHY = {
    "whole": "it holds no text, and may be a scan",
    "cut": "its first pages hold no text",
    "locked": "it needs a password",
    "damaged": "it is damaged",
    "stopped": "it needs too much time or memory",
    "unstarted": "the PDF reader could not be started",
}


class _Child:
    def __init__(self) -> None:
        idle_seconds = int(limits.PDF_MAIL_SECONDS) + 2 * _REUSED_SECONDS
        bounds = limits.PDF_PAGES, limits.PDF_CHARS, limits.PDF_CPU_SECONDS, limits.PDF_MEMORY_BYTES
        script = Path(__file__).with_name("pdf_child.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", script, json.dumps([*bounds, idle_seconds])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            # The environment may hold keys. A Ctrl+C must not pass for a bad file.
            env={"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
            start_new_session=True,
        )
        self._used_at = time.monotonic()

    @property
    def is_ready(self) -> bool:
        return self._process.poll() is None and time.monotonic() - self._used_at < _REUSED_SECONDS

    def read(self, data: bytes, deadline: float) -> tuple[str, str]:
        """Raises `OSError` if it dies or the deadline passes."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin
        assert stdout
        unsent, answer = memoryview(b"%d\n%b" % (len(data), data)), bytearray()
        os.set_blocking(stdin.fileno(), False)
        with selectors.DefaultSelector() as selector:
            selector.register(stdin, selectors.EVENT_WRITE)
            while not answer.endswith(b"\n"):
                if (left := deadline - time.monotonic()) <= 0 or not selector.select(left):
                    raise TimeoutError
                if not unsent:
                    if not (piece := stdout.read(limits.MIB)):
                        raise BrokenPipeError
                    answer += piece
                elif not (unsent := unsent[stdin.write(unsent) or 0 :]):
                    selector.unregister(stdin)
                    selector.register(stdout, selectors.EVENT_READ)
        self._used_at = time.monotonic()
        outcome, text = json.loads(answer)
        return outcome, text

    def end(self) -> None:
        with self._process:
            self._process.kill()


_waiting: list[_Child] = []
"""A source takes one out while it reads, so that it holds up no other."""


def pdf_sections(files: list[MimePart], *, discarded: bool) -> list[str]:
    """For each file its text under its name, or why there is none."""
    deadline, sections = time.monotonic() + limits.PDF_MAIL_SECONDS, []
    for file in files[: limits.PDF_FILES]:
        if discarded:
            text = _not_read("the mail was in the trash or junk")
        elif not 0 < len(file.content) <= limits.PDF_BYTES:
            text = _not_read(f"it is empty, or over {limits.PDF_BYTES // limits.MIB} MiB")
        else:
            text = _readable(*_extract(file.content, deadline))
        sections.append(f"{READ_FROM}{file.filename or 'a PDF'}]\n{text}")
    if len(files) > limits.PDF_FILES:
        sections.append(f"[Only the first {limits.PDF_FILES} PDFs were read.]")
    return sections


@atexit.register
def end_children() -> None:
    while _waiting:
        _waiting.pop().end()


def _extract(data: bytes, deadline: float) -> tuple[str, str]:
    if b"%PDF" not in data[: limits.KIB]:
        return "damaged", ""
    try:
        child = _take_child()
    except OSError:
        return "unstarted", ""
    try:
        answer = child.read(data, deadline)
    except (OSError, ValueError):
        child.end()
        return "stopped", ""
    _waiting.append(child)
    return answer


def _take_child() -> _Child:
    with suppress(IndexError):
        while not (child := _waiting.pop()).is_ready:
            child.end()
        return child
    return _Child()


def _readable(outcome: str, text: str) -> str:
    lines = _LINE_END_HYPHEN.sub("", text).encode(errors="replace").decode().splitlines()
    text = printable("\n".join(line.strip() for line in lines)).strip()
    if not text:
        return _not_read(_WHY[outcome])
    # An arrow in a list must not pass for quoted history.
    text = _QUOTE_MARK.sub(r"\\", text)
    return f"{text}\n[The rest of this PDF was not read.]" if outcome == "cut" else text


def _not_read(why: str) -> str:
    return f"[This PDF could not be read: {why}.]"
