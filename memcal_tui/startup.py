"""What a short process does to start and end sooner."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def import_msgspec_alone() -> None:
    """It loads typing_extensions if it can, which doubles its cost and adds nothing we use."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


@contextmanager
def ending_at_once() -> Iterator[None]:
    """After work that succeeded and closed what it opened, freeing each object is wasted time."""
    succeeded = False

    # Registered first, so that it runs after the libraries' own exit handlers.
    @atexit.register
    def end() -> None:
        if succeeded:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(0)

    yield
    succeeded = True
