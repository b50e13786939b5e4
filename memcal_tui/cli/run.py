"""Runs one command, and turns every failure into a line on stderr."""

import os
import sys
from pathlib import Path
from types import ModuleType

from memcal_tui.cli import quick, streams
from memcal_tui.paths import home_path


def run(arguments: list[str]) -> None:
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
        case ["confirm", change] if plain:
            _owner_writes().confirm(change)
        case ["done", _, *_] if plain:
            _owner_writes().close(arguments[1:])
        case ["add", title, *rest] if "when" in (given := _options(title, rest, "when where zone")):
            _owner_writes().add(title, **given)
        case ["todo", title, *rest] if given := _options(title, rest, "due remind who"):
            _owner_writes().todo(title, **given)
        case ["todo", title] if plain:
            _owner_writes().todo(title)
        case ["import", _, *_] if plain:
            from memcal_tui.cli.collecting import import_now

            import_now([Path(file) for file in arguments[1:]])
        case ["ingest", name] if plain:
            from memcal_tui.cli.collecting import ingest_now

            ingest_now(name)
        case _:
            from memcal_tui.cli.parser import build

            build(arguments[:1])(arguments, prog_name="memcal")


def _options(title: str, words: list[str], names: str) -> dict[str, str]:
    """Plain `--name value` pairs. Anything else gives none, and is left to the parser."""
    flags, values = words[::2], words[1::2]
    known = {f"--{name}" for name in names.split()}
    if len(flags) != len(values) or not known.issuperset(flags):
        return {}
    if any(word.startswith("-") for word in (title, *values)):
        return {}
    return {flag[2:]: value for flag, value in zip(flags, values, strict=True)}


def _owner_writes() -> ModuleType:
    from memcal_tui.cli import owner_writes

    return owner_writes
