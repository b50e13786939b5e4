"""The `memcal` command. What runs on every turn is answered before the full parser loads."""

import gc
import sys

from memcal_tui.startup import import_msgspec_alone


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from memcal_tui.assistants.hook import main as hook

        hook(arguments[1:])
        return
    # At the default of 700, starting up or saving one batch sets off dozens of collections.
    gc.set_threshold(50_000)
    import_msgspec_alone()
    from memcal_tui.cli.run import run

    run(arguments)
    # What was open has been closed, so Python's several searches for garbage at exit are wasted.
    gc.freeze()


if __name__ == "__main__":
    main()
