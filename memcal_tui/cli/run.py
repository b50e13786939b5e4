"""Runs one command, and turns every failure into a line on stderr."""

import gc
import os
import sys
from pathlib import Path

from memcal_tui.cli import quick, streams
from memcal_tui.paths import home_path


def run(arguments: list[str]) -> None:
    # At the default of 700, one batch of messages sets off dozens of collections.
    gc.set_threshold(20_000)
    streams.make_safe()
    try:
        _dispatch(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from memcal_tui.api.failures import describe

        sys.exit(f"memcal: {describe(error, Path(home_path()))}")


def _dispatch(arguments: list[str]) -> None:
    """What is run most has no option to parse, and skips loading the parser."""
    completing = "_MEMCAL_COMPLETE" in os.environ
    plain = not any(word.startswith("-") and word != "-" for word in arguments)
    match arguments:
        case [] if not completing:
            quick.open_app()
        case ["brief"]:
            quick.print_brief()
        case ["ingest", "all", "--due"]:
            quick.ingest_due()
        case ["call", _] | ["call", _, _] if plain:
            quick.call(*arguments[1:])
        case ["import", _, *_] if plain:
            from memcal_tui.cli.collecting import import_now

            import_now([Path(file) for file in arguments[1:]])
        case ["ingest", name] if plain:
            from memcal_tui.cli.collecting import ingest_now

            ingest_now(name)
        case _:
            from memcal_tui.cli.parser import build

            build(arguments[:1])(arguments, prog_name="memcal")
