"""Runs an assistant's own program as the model, on its own login. Strangers write the input."""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from memcal_tui.dream.dream_config import Model
from memcal_tui.dream.llm.exchange import Reply
from memcal_tui.errors import MemcalError

_BILLED_APART = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY")
"""A key in the environment would be used in place of the login that the owner chose."""
_running: set[int] = set()


def executable(model: Model) -> str:
    assert model.traits.program
    if found := shutil.which(model.traits.program):
        return os.path.abspath(found)
    raise MemcalError(
        f"{model.traits.label} is not installed, or '{model.traits.program}' is not on the PATH. "
        "Install it, or choose another model with 'memcal model set'."
    )


@contextmanager
def scratch(**files: str) -> Iterator[Path]:
    """A private folder with these files, and beside them an empty one named `work`."""
    with tempfile.TemporaryDirectory(prefix="memcal-dream-") as folder:
        Path(folder, "work").mkdir()
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        yield Path(folder)


def run(
    model: Model, arguments: Sequence[str], folder: Path, prompt: str, variables: Mapping[str, str]
) -> tuple[str, str] | None:
    """What it printed to stdout and stderr, or None if it ran out of time."""
    inherited = {name: value for name, value in os.environ.items() if name not in _BILLED_APART}
    with subprocess.Popen(
        [executable(model), *arguments],
        cwd=folder / "work",
        env=inherited | dict(variables),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        _running.add(process.pid)
        try:
            return process.communicate(prompt, model.timeout_seconds)
        except subprocess.TimeoutExpired:
            _end(process.pid)
            return None
        finally:
            _running.discard(process.pid)


def signed_out(model: Model) -> Reply:
    traits = model.traits
    return Reply().failing("setup", f"{traits.label} is signed out. Run '{traits.sign_in}'.")


def at_usage_limit(model: Model) -> Reply:
    remedy = "The next dream after it resets goes on from here. To use less, lower budget_tokens."
    return Reply().failing("setup", f"{model.traits.label} is at its usage limit. {remedy}")


def not_understood(model: Model, output: str) -> Reply:
    remedy = "Update it, and check that it runs. 'memcal dream show' has what it printed."
    return Reply(output[-2000:]).failing("setup", f"{model.traits.label} gave no answer. {remedy}")


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


@atexit.register
def _end_all() -> None:
    """Calls run in daemon threads, so quitting would leave their programs behind."""
    for group in list(_running):
        _end(group)
