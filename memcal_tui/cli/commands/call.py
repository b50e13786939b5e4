import sys
from typing import Annotated

import msgspec
import typer

from memcal_tui import limits
from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Assistants")(call)


def call(
    method: Annotated[str, typer.Argument(help="A socket method, such as brief or events.")],
    parameters: Annotated[
        str, typer.Argument(metavar="[JSON]", help="Its parameters; - reads them from stdin.")
    ] = "{}",
) -> None:
    """Run one socket method, with or without an engine, and print its result as JSON."""
    from memcal_tui.service import rpc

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
    result = msgspec.json.encode(rpc.call(Home(), method, given))
    sys.stdout.buffer.write(
        msgspec.json.format(result, indent=2 if sys.stdout.isatty() else 0) + b"\n"
    )
