"""The whole hook process beside a bare Python start, and a prefetch as the turns pile up."""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.corpus import build
from benchmarks.measure import bare, median, report, samples
from memcal_tui.api import rpc
from memcal_tui.grading.grades import grade_turns
from tests.support.wire import MEMCAL, Client, environment, serving

_turns = itertools.count()


def whole_hook(home: Path, work: str, runs: int, most: float | None) -> None:
    """In alternation with the baseline, so that a change in load falls on both."""

    def hook() -> None:
        prompt = {"session_id": "s", "prompt_id": str(next(_turns)), "prompt": "where is dinner?"}
        payload = json.dumps({"hook_event_name": "UserPromptSubmit"} | prompt).encode()
        command = [MEMCAL, "hook", "claude-code"]
        answer = subprocess.check_output(command, input=payload, env=environment(home))
        assert b"Memcal rendered" in answer

    def baseline() -> None:
        subprocess.run([sys.executable, "-c", "import socket, json"], check=True)

    pairs = [samples(hook, 1) + samples(baseline, 1) for _ in range(runs)]
    hooks, baselines = zip(*pairs, strict=True)
    report(work, statistics.median(hooks), statistics.median(baselines), "bare", most)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=5_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, corpus = build(Path(folder), options.messages, 1)

        def turn() -> dict[str, str]:
            text = f"Dinner moved to Friday. {corpus.sentence()}"
            return {"session": "long", "turn": str(next(_turns)), "text": text}

        whole_hook(home.path, "memcal hook, no engine", 7, None)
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
