"""Runs one command, and turns every failure into a line on stderr."""

import os
import sys
from importlib import import_module
from pathlib import Path

from memcal_tui.paths import home_path

# What scripts run often, with no option to parse, skips loading the parser.
_SHORTCUTS = {
    ("brief",): "print_brief",
    ("ingest", "all", "--due"): "ingest_due",
}


def run(arguments: list[str]) -> None:
    try:
        if shortcut := _SHORTCUTS.get(tuple(arguments)):
            getattr(import_module("memcal_tui.cli.quick"), shortcut)()
        else:
            from memcal_tui.cli.parser import build

            build(arguments[:1])(arguments, prog_name="memcal")
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from memcal_tui.service.failures import describe

        sys.exit(f"memcal: {describe(error, Path(home_path()))}")
