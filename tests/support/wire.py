"""The product as another program meets it: the socket and the command."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import eventually

MEMCAL = str(Path(sys.executable).with_name("memcal"))


class Client:
    def __init__(self, home):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(120)
        try:
            self.socket.connect(os.path.realpath(Path(home, "memcal.sock")))
        except OSError:
            self.socket.close()
            raise
        self.lines = self.socket.makefile("rb")

    def send(self, line):
        self.socket.sendall(line + b"\n")
        return json.loads(self.lines.readline())

    def ask(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.send(json.dumps(request).encode())

    def call(self, method, **params):
        reply = self.ask(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()


def environment(home, **more):
    return os.environ | {"MEMCAL_HOME": str(home), "TZ": "America/New_York"} | more


def memcal(home, *arguments, input=None, env=None, **options):
    return subprocess.run(
        [MEMCAL, *map(str, arguments)],
        env=environment(home, **(env or {})),
        input=input or "",
        capture_output=True,
        text=True,
        **options,
    )


def answers(home):
    try:
        with Client(home):
            return True
    except OSError:
        return False


@contextmanager
def serving(home, **env):
    """`memcal serve` in its own process, entered once its socket answers."""
    process = subprocess.Popen(
        [MEMCAL, "serve"], env=environment(home, **env), stderr=subprocess.DEVNULL
    )
    try:
        eventually(lambda: answers(home), 60)
        yield process
    finally:
        process.terminate()
        process.wait(30)
