"""The `memcal` command. What runs on every turn is answered before the full parser loads."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from memcal_tui.assistants.hook import main as hook

        hook(arguments[1:])
        return
    from memcal_tui.cli.run import run

    run(arguments)


if __name__ == "__main__":
    main()
