"""The app in a real terminal: first paint, key to paint, idle CPU and memory.

`python -m benchmarks.app [--messages N] [--unreviewed N] [--idle SECONDS]`
"""

import argparse
import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import corpus
from benchmarks.measure import compile_bytecode, percentile, report, report_amount
from memcal_tui.config import editing
from memcal_tui.home import Home

MEMCAL = [sys.executable, "-m", "memcal_tui"]
MINIMAL = """
from textual.app import App
from textual.widgets import DataTable, Footer, Header

class Minimal(App):
    BINDINGS = [("q", "quit", "Quit")]

    def compose(self):
        yield from (Header(), DataTable(), Footer())

    def on_mount(self):
        table = self.query_one(DataTable)
        table.add_columns("When", "What")
        table.add_rows((number, "Unreviewed") for number in range(50))

Minimal().run()
"""
DATA = b"Unreviewed"
CURSOR = "▌".encode()
ROUND = [*[(b"j", CURSOR)] * 8, (b"\r", b"Messages"), (b"j", CURSOR), (b"\x1bOQ", b"Unreviewed")]
ROUND += [(b"k", CURSOR)] * 8
"""Each key, with what its paint must hold. F2 stands for Esc, which a terminal has to wait out."""


class Terminal:
    def __init__(self, command: list[str], home: Path) -> None:
        self.screen, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        settings = {"MEMCAL_HOME": str(home), "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=far_end, stdout=far_end, stderr=far_end, env=os.environ | settings
        )
        os.close(far_end)

    def wait_for(self, words: bytes) -> float:
        """When they were painted."""
        seen = b""
        while words not in seen:
            assert select.select([self.screen], [], [], 60)[0], f"{words!r} was never painted"
            seen += os.read(self.screen, 1 << 16)
        return time.perf_counter()

    def drain(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while select.select([self.screen], [], [], max(until - time.monotonic(), 0))[0]:
            os.read(self.screen, 1 << 16)

    def key(self, key: bytes, words: bytes) -> float:
        self.drain(0.12)
        began = time.perf_counter()
        os.write(self.screen, key)
        return self.wait_for(words) - began

    def settled(self, key: bytes) -> tuple[float, bytes]:
        """Seconds from the key to the last paint before the app falls idle, and all it painted."""
        began = painted = time.perf_counter()
        os.write(self.screen, key)
        seen, used = b"", -1.0
        while used < (used := self.cpu_seconds()) - 0.015 or not seen:
            assert time.perf_counter() < began + 30, f"{key!r} painted nothing, or never stopped"
            while select.select([self.screen], [], [], 0.08)[0]:
                seen, painted = seen + os.read(self.screen, 1 << 16), time.perf_counter()
        return painted - began, seen

    def cpu_seconds(self) -> float:
        if (stat := Path(f"/proc/{self.process.pid}/stat")).exists():
            return sum(map(int, stat.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")
        minutes, seconds = self._ps("time").split(":")
        return int(minutes) * 60 + float(seconds)

    def megabytes(self) -> float:
        return int(self._ps("rss")) / 1024

    def _ps(self, column: str) -> str:
        return subprocess.check_output(
            ["ps", "-o", f"{column}=", "-p", str(self.process.pid)], text=True
        )

    def quit(self) -> float:
        began = time.perf_counter()
        os.write(self.screen, b"q")
        while self.process.poll() is None and select.select([self.screen], [], [], 10)[0]:
            try:
                os.read(self.screen, 1 << 16)
            except OSError:
                break
        self.process.wait(10)
        return time.perf_counter() - began


@contextmanager
def opened(command: list[str], home: Path) -> Iterator[Terminal]:
    terminal = Terminal(command, home)
    try:
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.screen)


def first_paint(command: list[str], home: Path) -> float:
    with opened(command, home) as terminal:
        return terminal.wait_for(DATA) - terminal.began


def keys(terminal: Terminal, when: str, rounds: int) -> None:
    taken = [(key, terminal.key(key, words)) for _ in range(rounds) for key, words in ROUND]
    every = [seconds for _, seconds in taken]
    report_amount(f"key to paint, p95, {when}", percentile(every, 0.95) * 1000, "ms", 50)
    opening = statistics.median(seconds for key, seconds in taken if key == b"\r")
    report_amount("  of these, opening a thread, median", opening * 1000, "ms")


def during_first_collection(terminal: Terminal, home: Home, messages: int) -> None:
    folder = home.path / "first"
    folder.mkdir()
    corpus.write_lines(folder / "archive.jsonl", corpus.Corpus(2, messages).archive())
    with editing(home.config_path) as document:
        document["sources"]["first"] = {"kind": "folder", "path": str(folder)}
    terminal.wait_for(b"catching up")
    keys(terminal, "during a first collection", 3)
    report_amount("memory during it", terminal.megabytes(), "MB", 120)
    if home.db.value("SELECT first_done FROM sources WHERE name = 'first'"):
        print("  The collection ended before the keys did. Raise --collected.")


def main() -> None:
    compile_bytecode()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--unreviewed", type=int, default=10_000)
    parser.add_argument("--collected", type=int, default=400_000)
    parser.add_argument("--idle", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, _ = corpus.build(Path(folder), options.messages, unreviewed=options.unreviewed)
        with editing(home.config_path) as document:
            document["app"] = {"keys": {"back": "f2"}}
        print(f"{options.messages:,} messages, {options.unreviewed:,} unreviewed")
        commands = MEMCAL, [sys.executable, "-c", MINIMAL]
        runs = [[first_paint(command, home.path) for command in commands] for _ in range(7)]
        ours, minimal = map(statistics.median, zip(*runs, strict=True))
        report("first paint with data", ours, minimal, "a minimal Textual app", 2)
        with opened(MEMCAL, home.path) as terminal:
            terminal.wait_for(DATA)
            terminal.drain(8)
            keys(terminal, "at rest", 5)
            terminal.drain(2)
            before = terminal.cpu_seconds()
            terminal.drain(options.idle)
            used = terminal.cpu_seconds() - before
            report_amount("idle CPU", 100 * used / options.idle, "% of a core", 0.5)
            report_amount("memory", terminal.megabytes(), "MB", 120)
            during_first_collection(terminal, home, options.collected)
            report_amount("quitting", terminal.quit() * 1000, "ms")
        home.close()


if __name__ == "__main__":
    main()
