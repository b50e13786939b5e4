"""Each socket method and MCP tool, on a usual home and on one ten times as full."""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.corpus import Corpus, deliver
from benchmarks.two_sizes import Timings, compare
from memcal_tui.home import Home
from tests.support.wire import MEMCAL, Client, environment, serving

Call = Callable[..., Any]
_CALLS = 5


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


def through_both(home: Home, corpus: Corpus) -> Timings:
    names = reversed(corpus.words)
    with serving(home.path), Client(home.path) as client, mcp_tools(home.path) as tool:
        return {
            f"{interface}: {work}": seconds
            for interface, ask in {"socket": client.call, "MCP": tool}.items()
            for work, seconds in operations(home, corpus, names, ask).items()
        }


if __name__ == "__main__":
    compare(__doc__, through_both, "events|loose_ends")
