"""Runs one command, and turns every failure into a line on stderr."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from types import ModuleType

from memcal_tui import precomputed
from memcal_tui.api.expiring import erase_from_files
from memcal_tui.cli import quick, streams
from memcal_tui.home import Home
from memcal_tui.paths import home_path

_ERASE_FOR_THEMSELVES = ("brief", "call", "mcp", "serve", "restore", "doctor")
"""Of expired messages. They serve turns, or must work on a damaged database, as must the app."""


def run(arguments: list[str]) -> None:
    streams.make_safe()
    erases = arguments and arguments[0] not in _ERASE_FOR_THEMSELVES
    Home.on_opening = erase_from_files if erases else None
    try:
        # The demo must leave the real home alone.
        with nullcontext() if arguments[:1] == ["demo"] else precomputed.kept_in(home_path()):
            try:
                _dispatch(arguments)
            finally:
                # The parser ends even a success by raising `SystemExit`.
                sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from memcal_tui.api.failures import describe

        streams.flush_or_drop()
        sys.exit(f"memcal: {describe(error, Path(home_path()))}")


def _dispatch(arguments: list[str]) -> None:
    """What is run most has no option to parse, and skips loading the parser."""
    plain = not any(word.startswith("-") and word != "-" for word in arguments)
    match arguments:
        case ["brief"]:
            quick.print_brief()
        case ["call", _] | ["call", _, _] if plain:
            quick.call(*arguments[1:])
        case ["confirm", change] if plain:
            _write(_owner_writes().confirm, change)
        case ["done", _, *_] if plain:
            _write(_owner_writes().close, arguments[1:])
        case ["add", title, *rest] if "when" in (given := _options(title, rest, "when where zone")):
            _write(_owner_writes().add, title, **given)
        case ["todo", title, *rest] if given := _options(title, rest, "due remind who"):
            _write(_owner_writes().todo, title, **given)
        case ["todo", title] if plain:
            _write(_owner_writes().todo, title)
        case _:
            _dispatch_others(arguments, plain=plain)
            # This closes what they left open, in milliseconds that the commands above cannot spare.
            gc.collect()


def _dispatch_others(arguments: list[str], *, plain: bool) -> None:
    match arguments:
        case [] if "_MEMCAL_COMPLETE" not in os.environ:
            quick.open_app()
        case ["ingest", "all", "--due"]:
            quick.ingest_due()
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


def _write(command: Callable[..., None], *arguments: object, **options: str) -> None:
    # It ends too soon for a search for garbage to pay.
    gc.set_threshold(200_000)
    with closing(Home()) as home:
        command(home, *arguments, **options)


def _owner_writes() -> ModuleType:
    from memcal_tui.cli import owner_writes

    return owner_writes
