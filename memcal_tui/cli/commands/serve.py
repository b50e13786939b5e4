import signal
import sys

import typer

from memcal_tui.home import Home
from memcal_tui.paths import SOCKET_NAME


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(serve)


def serve() -> None:
    """Run the engine without a screen, until SIGTERM or Ctrl+C."""
    from memcal_tui.engine.supervisor import Engine, is_running

    home = Home()
    sources = ", ".join(home.config.sources) or "no sources yet"
    engine = Engine(home)
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, lambda *_: engine.stop())
    if is_running(home):
        print(
            "An engine is already running on this home. This one takes over when it ends.",
            file=sys.stderr,
        )

    def report() -> None:
        line = engine.problem or f"Serving {home.path / SOCKET_NAME} ({sources})."
        print(line, file=sys.stderr, flush=True)

    engine.run(report)
