"""Element's SDK, from npm at a pinned version, as the other side of encrypted rooms."""

import fcntl
import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.servers import CACHE

_VERSION = "37.5.0"


def _installed():
    if not (shutil.which("npm") and shutil.which("node")):
        pytest.skip("npm is not installed, so Element's SDK is not run")
    root = CACHE / f"matrix-js-sdk-{_VERSION}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "matrix-js-sdk.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "installed.txt").exists():
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]
            subprocess.run([*install, root, f"matrix-js-sdk@{_VERSION}"], check=True)
            (root / "installed.txt").write_text(_VERSION)
    return root


@contextmanager
def element(url):
    """Yields `call(action, person, *arguments)`, for the actions of element.mjs."""
    root = _installed()
    command = [shutil.which("node"), Path(__file__).with_suffix(".mjs"), root, url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env={}, text=True, **pipes) as node:

        def call(action, person, *arguments):
            print(json.dumps([action, person.id, *arguments]), file=node.stdin, flush=True)
            answer = json.loads(node.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["result"]

        try:
            yield call
        finally:
            node.kill()
