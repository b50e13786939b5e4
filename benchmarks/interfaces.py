"""Each command, socket method and MCP tool, on a usual home and on one ten times as full.

Work that lists or copies everything may grow with the home. The rest must hardly grow at all.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.corpus import Corpus, deliver, lived_in
from benchmarks.measure import bare, cpu, report
from memcal_tui.home import Home
from tests.support.wire import MEMCAL, Client, environment, serving

Call = Callable[..., Any]
Timings = dict[str, list[float]]
COMMANDS = """--version; --help; brief; week; week --days 60; changes; todo; open E1; open T1;
open M1; search dinner; search the --sender {person}; status; doctor; stats; me; mute; model;
alerts; source list; source problems jsonl; note list; note search diet; note show N1; log; log E1;
dream list; dream --dry-run; calibrate; export; export --format json; call events;
add Tea{n} --when {day} --where Elm; confirm {change}; undo {change};
todo Pack{n} --due fri; done {end}; remind E2 {n}1 minutes before; note add Sam pet{n} cat;
review {message}; mute {thread}; unmute {thread}; publish --file {folder}/plans.ics"""
"""In this order, so that each write has what it needs."""
WHOLE_ARCHIVE = "export --format jsonl; backup; purge {thread} --yes; dream"
_ROUNDS, _CALLS = 2, 5
_STEADY, _LINEAR = 3, 12
_GROWING = re.compile(r"events|loose_ends|week|export|backup|dream|publish|purge|doctor|todo$")


def commands(home: Home, corpus: Corpus, folder: Path) -> Timings:
    taken: Timings = defaultdict(list)
    known = {"folder": str(folder), "person": corpus.people[0].split()[0], "thread": "T3"}
    open_ids = home.db.column("SELECT message_id FROM backlog ORDER BY 1 DESC LIMIT ?", [_ROUNDS])

    def run(line: str) -> None:
        command = [MEMCAL, *line.format(**known).split()]
        done = subprocess.run(command, env=environment(home.path), capture_output=True, text=True)
        # Doctor finds that no assistant is connected.
        assert done.stdout and (not done.returncode or line == "doctor"), (line, done.stderr)
        if added := re.search(r"Added (\w+)\. 'memcal undo (C\d+)'", done.stdout):
            known["end"], known["change"] = added.groups()

    for number, message_id in enumerate(open_ids):
        day = datetime.now(UTC).date() + timedelta(number + 2)
        known |= {"n": str(number + 1), "day": str(day), "message": f"M{message_id}"}
        for line in map(str.strip, (COMMANDS + f"; {WHOLE_ARCHIVE}" * number).split(";")):
            taken[line].append(cpu(partial(run, line)))
    return {line: [min(seconds)] for line, seconds in taken.items()}


def operations(home: Home, corpus: Corpus, names: Iterator[str], ask: Call) -> Timings:
    """Elapsed time, as the caller sees it."""
    taken: Timings = defaultdict(list)

    def call(work: str, **parameters: object) -> Any:
        began = time.perf_counter()
        result = ask(work.partition(",")[0], **parameters)
        taken[work].append(time.perf_counter() - began)
        return result

    def applies(method: str, said: str, **parameters: object) -> Any:
        deliver(home, [corpus.message(time.time(), f"{method} {corpus.sentence()}", said)])
        message = f"M{home.db.value('SELECT max(id) FROM messages')}"
        assert call("message", message=message)["text"] == said
        result = call(method, evidence=[{"message": message, "quote": said}], **parameters)
        assert result["outcome"] == "applied", result
        return result

    for number in range(_CALLS):
        assert call("brief", query=corpus.sentence())["text"]
        assert call("events")["events"] and call("events, flagged", flagged=True)["events"]
        assert call("event", event="E1")["changes"] and call("changes")["changes"]
        assert call("loose_ends")["loose_ends"] and call("notes", query="diet")["notes"]
        assert call("activity")["messages"] and call("search", query="dinner")["messages"]
        assert call("catch_up")["shown"]
        flagged = home.db.value("SELECT min(item_id) FROM flag_counts WHERE link != 'checked'")
        read = call("catch_up, one event", events=[f"E{flagged}"])
        assert call("review", receipt=read["receipt"])["reviewed"]
        name = next(word for word in names if len(word) == 8).title()
        day = datetime.now(UTC).date() + timedelta(corpus.random.randint(2, 300))
        said = f"Picnic with {name} on {day:%d %B %Y}"
        event = applies("add", said, title=f"Picnic with {name}", start=str(day))["event"]
        place = f"{number + 1} Birch Road"
        said = f"The picnic with {name} is at {place} now"
        applies("correct", said, event=event, set={"location": place})
        applies("track", f"Please call {name}", kind="todo", title=f"Call {name}")
        said = f"{name} plays the oboe"
        applies("remember", said, subject=name, attribute="hobby", value="oboe")
    return taken


@contextmanager
def mcp_tools(home: Path) -> Iterator[Call]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([MEMCAL, "mcp"], env=environment(home), **pipes) as server:

        def send(method: str, **message: object) -> None:
            request = {"jsonrpc": "2.0", "method": method} | message
            print(json.dumps(request), file=server.stdin, flush=True)

        def tool(name: str, **arguments: object) -> Any:
            send("tools/call", id=1, params={"name": f"memcal_{name}", "arguments": arguments})
            result = json.loads(server.stdout.readline())["result"]
            if "Ask for less" in result["content"][0]["text"]:
                return defaultdict(lambda: "too long for a model")
            assert not result.get("isError"), result
            return result["structuredContent"]

        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        send("initialize", id=0, params=hello)
        assert "result" in json.loads(server.stdout.readline())
        send("notifications/initialized")
        yield tool


def timed(interface: str, scale: int, seed: int) -> Timings:
    with tempfile.TemporaryDirectory() as folder:
        home, corpus = lived_in(Path(folder, "home"), scale, seed)
        with closing(home):
            if interface == "commands":
                return commands(home, corpus, Path(folder))
            with serving(home.path), Client(home.path) as client, mcp_tools(home.path) as tool:
                names = reversed(corpus.words)
                callers = {"socket": client.call, "MCP": tool}
                return {
                    f"{name}: {work}": seconds
                    for name, ask in callers.items()
                    for work, seconds in operations(home, corpus, names, ask).items()
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interface", choices=["commands", "operations"])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}. Bare: {bare() * 1000:.1f} ms. First the usual home's time.")
    usual, tenfold = (timed(options.interface, scale, options.seed) for scale in (1, 10))
    for work in filter(tenfold.__contains__, usual):
        small, large = statistics.median(usual[work]), statistics.median(tenfold[work])
        most = _LINEAR if _GROWING.search(work) else _STEADY
        report(f"{work:<42} {small * 1000:>8.1f} ms", large, small, "the usual", most)


if __name__ == "__main__":
    main()
