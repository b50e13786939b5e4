"""Element's SDK, from npm at a pinned version, as the other side of encrypted rooms."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import npm_package

_VERSION = "37.5.0"


@contextmanager
def element(url):
    """Yields `call(action, person, *arguments)`, for the actions of element.mjs."""
    root = npm_package("matrix-js-sdk", _VERSION)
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
