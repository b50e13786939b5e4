"""Every way out restores the terminal, exits with 0 and leaves nothing behind."""

import os
import pty
import select
import signal
import subprocess
import tempfile
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.driving import using
from tests.support.wire import MEMCAL, environment

LEAVES_SCREEN = b"\x1b[?1049l"


@contextmanager
def in_terminal(home, *arguments, **settings):
    terminal, far = pty.openpty()
    termios.tcsetwinsize(far, (24, 80))
    env = environment(home, TERM="xterm-256color", COLUMNS="80", LINES="24", **settings)
    process = subprocess.Popen([MEMCAL, *arguments], stdin=far, stdout=far, stderr=far, env=env)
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


@pytest.mark.parametrize("keys", [b"q", b"\x03"])
def test_a_key_quits_from_the_thread(life, keys):
    life.say("hello there")
    with in_terminal(life.home.path) as (process, terminal):
        wait_for(terminal, b"hello there")
        os.write(terminal, b"\t")
        wait_for(terminal, "▌".encode())
        os.write(terminal, b"\r")
        wait_for(terminal, b"Messages")
        os.write(terminal, keys)
        wait_for(terminal, LEAVES_SCREEN)
        assert process.wait(60) == 0


def test_sigterm_in_the_demo_ends_the_app_behind_it_too(home_path):
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as scratch,
        in_terminal(home_path, TMPDIR=scratch) as (process, terminal),
    ):
        wait_for(terminal, b"Try the demo")
        os.write(terminal, b"\r")
        wait_for(terminal, b"to decide")
        process.send_signal(signal.SIGTERM)
        wait_for(terminal, LEAVES_SCREEN)
        assert process.wait(60) == 0
        assert not list(Path(scratch).glob("memcal-demo-*"))


def test_closing_the_terminal_ends_it(home_path):
    with in_terminal(home_path) as (process, terminal):
        wait_for(terminal, b"Try the demo")
        os.close(terminal)
        process.send_signal(signal.SIGHUP)
        process.wait(20)


@pytest.mark.parametrize(
    ("keys", "ends"),
    [
        (["question_mark", "q"], True),
        (["enter", "enter", "q"], True),
        (["e", "ctrl+c"], True),
        (["e", *"sun", "enter", "q"], False),
    ],
)
async def test_quitting_from_a_box_needs_ctrl_c_only_where_something_is_typed(life, keys, ends):
    life.plan()
    async with using(life.home) as owner:
        await owner.press(*keys)
        assert owner.app._exit == ends
