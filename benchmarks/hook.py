"""The hook, `add` and `confirm` beside a bare Python start, and a prefetch as turns pile up."""

import argparse
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.corpus import Corpus, build
from benchmarks.measure import bare, compile_bytecode, cpu, median, report
from memcal_tui.api import rpc
from memcal_tui.grading.grades import grade_turns
from tests.support.wire import MEMCAL, Client, environment, serving

_turns = itertools.count()
_RUNS = 21


def beside_bare(work: str, run: Callable[[], None], runs: int, most: float | None) -> None:
    """CPU time, in alternation with the baseline, so that a change in load falls on both."""
    baseline = partial(subprocess.run, [sys.executable, "-c", "import socket, json"], check=True)
    ours, baselines = zip(*[(cpu(run), cpu(baseline)) for _ in range(runs)], strict=True)
    report(f"{work}, CPU", statistics.median(ours), statistics.median(baselines), "bare", most)


def hook(home: Path, text: str = "where is dinner?") -> None:
    prompt = {"session_id": "s", "prompt_id": str(next(_turns)), "prompt": text}
    payload = json.dumps({"hook_event_name": "UserPromptSubmit"} | prompt).encode()
    typed = environment(home, CLAUDE_CODE_SESSION_ATTENDED="1", CLAUDE_CODE_ENTRYPOINT="")
    answer = subprocess.check_output([MEMCAL, "hook", "claude-code"], input=payload, env=typed)
    assert b"Memcal rendered" in answer and b"The owner's message this turn" in answer


def whole_hook(home: Path, work: str, runs: int, most: float | None) -> None:
    beside_bare(work, partial(hook, home), runs, most)


def without_an_engine(home: Path, corpus: Corpus) -> None:
    """On a home with a day's backlog, which `add` looks through for the new event."""
    changes = []

    def memcal(*arguments: str) -> str:
        return subprocess.check_output([MEMCAL, *arguments], env=environment(home), text=True)

    def add() -> None:
        title, when = f"Tea with {corpus.people.pop()}", f"in {len(changes) + 2} days at 3pm"
        added = memcal("add", title, "--when", when, "--where", "Elm Cafe")
        changes.append(re.findall(r"Added E\d+\. 'memcal undo (C\d+)'", added)[0])

    def confirm() -> None:
        assert "Confirmed" in memcal("confirm", changes.pop())

    def statement() -> None:
        hook(home, f"Dinner with {corpus.random.choice(corpus.people)} moved to Friday at 8.")

    beside_bare("memcal hook, no engine, the first in a home", partial(hook, home), 1, None)
    whole_hook(home, "memcal hook, no engine, a question", _RUNS, 4)
    beside_bare("memcal hook, no engine, a statement", statement, _RUNS, 4)
    beside_bare("memcal add", add, _RUNS, 6)
    beside_bare("memcal confirm", confirm, _RUNS, 6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=5_000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        home, corpus = build(Path(folder), options.messages, options.seed)

        def turn() -> dict[str, str]:
            text = f"Dinner moved to Friday. {corpus.sentence()}"
            return {"session": "long", "turn": str(next(_turns)), "text": text}

        home.close()
        without_an_engine(home.path, corpus)
        with serving(home.path), Client(home.path) as client:
            time.sleep(3)
            whole_hook(home.path, "memcal hook, engine running", 41, 2)
            for stored in (0, options.turns):
                for _ in range(stored):
                    rpc.call(home, "prefetch", asked := turn())
                    rpc.call(home, "turn", asked | {"role": "assistant"})
                seconds = median(lambda: client.call("prefetch", **turn()), 100)
                report(f"prefetch after {stored:,} turns", seconds, bare(), "bare", 0.5)
        for work in (f"grading {options.turns:,} new replies", "grading with nothing new"):
            report(work, median(lambda: grade_turns(home), 1), bare(), "bare", None)


if __name__ == "__main__":
    main()
