"""The app as a process on a real terminal."""

import os
import pty
import select
import subprocess
import termios
from contextlib import contextmanager, suppress

from tests.support.wire import MEMCAL, environment


@contextmanager
def in_terminal(home, *arguments, program=MEMCAL, **settings):
    terminal, far = pty.openpty()
    termios.tcsetwinsize(far, (24, 80))
    env = environment(home, TERM="xterm-256color", COLUMNS="80", LINES="24", **settings)
    process = subprocess.Popen([program, *arguments], stdin=far, stdout=far, stderr=far, env=env)
    os.close(far)
    try:
        yield process, terminal
    finally:
        process.kill()
        process.wait()
        with suppress(OSError):
            os.close(terminal)


def wait_for(terminal, words):
    painted = b""
    while words not in painted:
        assert select.select([terminal], [], [], 45)[0], f"{words} was never painted"
        painted += os.read(terminal, 1 << 16)
