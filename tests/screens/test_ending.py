"""Every way out restores the terminal, exits with 0 and leaves nothing behind."""

import os
import signal
import tempfile
from pathlib import Path

import pytest

from tests.support.driving import using
from tests.support.terminal import in_terminal, wait_for

LEAVES_SCREEN = b"\x1b[?1049l"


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
