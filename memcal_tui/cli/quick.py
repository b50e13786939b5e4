"""The commands that scripts run often. Nothing here loads the parser."""

import sys
from contextlib import closing

import msgspec

from memcal_tui import limits
from memcal_tui.api import quick_reads
from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def open_app() -> None:
    from memcal_tui.screens import launch

    launch.open_app(Home())


def print_brief(query: str = "", max_chars: int | None = None) -> None:
    with closing(Home()) as home:
        print(quick_reads.brief_text(home, query, max_chars))


def ingest_due(name: str = "all") -> None:
    home = Home()
    if due := quick_reads.due_sources(home, name):
        from memcal_tui.cli.collecting import collect_now

        collect_now(home, due)
    else:
        print("Nothing is due.")


def call(method: str, parameters: str = "{}") -> None:
    from memcal_tui.api import rpc
    from memcal_tui.api.steps import after_ingest

    text = parameters.encode(errors="replace")
    if parameters == "-":
        text = sys.stdin.buffer.read(limits.SOCKET_LINE_BYTES + 1)
    if len(text) > limits.SOCKET_LINE_BYTES:
        raise Refusal(
            f"The parameters are over {limits.SOCKET_LINE_BYTES // limits.MIB} MiB. Send less."
        )
    try:
        given = rpc.decode(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(
            f'The parameters are not JSON ({error}). Try \'{{"event": "E42"}}\'.'
        ) from error
    with closing(Home()) as home:
        result = msgspec.json.encode(rpc.call(home, method, given))
        if method in ("add", "correct", "track"):
            # With no engine, nothing else would look through the backlog for this event.
            after_ingest(home)
    sys.stdout.buffer.write(
        msgspec.json.format(result, indent=2 if sys.stdout.isatty() else 0) + b"\n"
    )
