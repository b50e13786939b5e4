"""Commands, whatever reads their output and whatever state the engine is in."""

import os
import signal
import subprocess

import pytest

from tests.support.wire import MEMCAL, environment, memcal, serving


@pytest.mark.parametrize("command", ["status", "week", "brief", "--help", "call brief", "log"])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_gone_is_no_error(home_path, command, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    env = environment(home_path, PYTHONUNBUFFERED=unbuffered)
    with open(writer, "wb") as pipe:
        done = subprocess.run(
            [MEMCAL, *command.split()], env=env, stdout=pipe, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("command", ["brief", "week", "open E1", "log"])
def test_a_terminal_that_is_not_utf8_gets_lookalikes(home_path, command):
    memcal(home_path, "add", "Café — 寿司", "--when", "tomorrow 8pm")
    done = memcal(home_path, *command.split(), env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and "Cafe - ??" in done.stdout


def test_status_tells_a_stopped_engine_from_a_running_one(home_path):
    def engine_line():
        return memcal(home_path, "status").stdout.splitlines()[0]

    with serving(home_path) as engine:
        assert engine_line().split() == ["Engine", "running"]
        engine.send_signal(signal.SIGSTOP)
        try:
            assert "stopped or stuck" in engine_line()
        finally:
            engine.send_signal(signal.SIGCONT)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="It needs a device that is full.")
@pytest.mark.parametrize("command", ["brief", "export"])
def test_output_to_a_full_disk_fails_in_one_line(home_path, command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [MEMCAL, command], env=environment(home_path), stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"No space left" in done.stderr
