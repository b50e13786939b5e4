"""Starts real servers on loopback, each from an environment of its own."""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from uv import find_uv_bin

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memcal-tui-tests"


def tool_environment(name, *requirements):
    """The `bin` folder of a cached environment, so that a tool's pins never meet ours."""
    root = CACHE / f"{name}-py{sys.version_info.minor}"
    ready = root / "installed.txt"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ready.exists() or ready.read_text() != " ".join(requirements):
            uv = [find_uv_bin(), "--quiet", "--no-config"]
            subprocess.run([*uv, "venv", "--clear", "--python", ">=3.11,<3.14", root], check=True)
            install = [*uv, "pip", "install", "--compile-bytecode", "--python", root / "bin/python"]
            subprocess.run([*install, *requirements], check=True)
            ready.write_text(" ".join(requirements))
    return root / "bin"


def npm_package(package, version):
    """The cached folder that it is installed in. Skips the test where there is no npm."""
    if not (shutil.which("npm") and shutil.which("node")):
        pytest.skip(f"npm is not installed, so {package} is not run")
    name = package.rpartition("/")[2]
    root = CACHE / f"{name}-{version}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "installed.txt").exists():
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]
            subprocess.run([*install, root, f"{package}@{version}"], check=True)
            (root / "installed.txt").write_text(version)
    return root


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.01)
    return value


@contextmanager
def running(command, port, log, **options):
    """Runs a server until the block ends, entering once it accepts connections."""
    with open(log, "ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)

    def listening():
        assert process.poll() is None, Path(log).read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(listening, 120)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
