"""A real ntfy on loopback."""

import json
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.servers import CACHE, free_port, running


class NtfyServer:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def messages(self, topic):
        """Each one's title and text."""
        lines = httpx.get(f"{self.url}/{topic}/json?poll=1", trust_env=False).text.splitlines()
        return [(sent["title"], sent["message"]) for sent in map(json.loads, lines)]


@contextmanager
def ntfy_server():
    program = shutil.which("ntfy") or shutil.which("ntfy", path=CACHE / "ntfy" / "bin")
    if not program:
        pytest.skip("ntfy is not installed")
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        (folder / "server.yml").write_text("visitor-request-limit-burst: 100000\n")
        command = [program, "serve", "-c", folder / "server.yml"]
        with running(
            [*command, "--listen-http", f"127.0.0.1:{port}"], port, folder / "log", env={}
        ):
            yield NtfyServer(port)
