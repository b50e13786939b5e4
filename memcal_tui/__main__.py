"""The `memcal` command. What runs on every turn is answered before the full parser loads."""

import gc
import sys

from memcal_tui.startup import ending_at_once, import_msgspec_alone


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from memcal_tui.assistants.hook import main as hook

        hook(arguments[1:])
        return
    # At the default of 700, starting up or saving one batch sets off dozens of collections.
    gc.set_threshold(20_000)
    import_msgspec_alone()
    from memcal_tui.cli.run import run

    run(arguments)


def program() -> None:
    """`main`, as the whole of a process."""
    with ending_at_once():
        main()


if __name__ == "__main__":
    program()
