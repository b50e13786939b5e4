"""Opens the app, or the demo."""

import gc
import sys
import threading
from contextlib import suppress

from memcal_tui.errors import MemcalError
from memcal_tui.home import Home

_YOUNG_OBJECTS = 2_000
_LOADED_SECONDS = 4
_M_ARENA_MAX = -8
_CACHE_KIB = 1_500
"""The app keeps some seven connections all day, and the system caches the file anyway."""


def open_app(home: Home) -> None:
    while _run(home) == "demo":
        open_demo()


def open_demo() -> None:
    from memcal_tui.demo.stage import staged

    _require_terminal()
    with staged() as home:
        _run(home, demo=True)


def _run(home: Home, *, demo: bool = False) -> str | None:
    _require_terminal()
    home.cache_kib = _CACHE_KIB
    # A database that cannot be opened is reported here, as a line, before the screen is taken.
    _ = home.db
    home.release()
    _share_one_heap()
    # Loading makes next to no garbage, and searching for it would delay the first paint.
    gc.disable()
    from memcal_tui.screens.app import MemcalApp

    _shorten_gc_pauses()
    app = MemcalApp(home, demo=demo)
    result = app.run()
    if app.return_code or result == "stop":
        sys.exit(app.return_code)
    return result


def _shorten_gc_pauses() -> None:
    """A full garbage collection over the loaded libraries holds up a key for 100 ms."""
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()
    once_loaded = threading.Timer(_LOADED_SECONDS, gc.freeze)
    once_loaded.daemon = True
    once_loaded.start()


def _share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and what one frees the others cannot use."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise MemcalError(
            "The app needs a terminal. Without one, use 'memcal serve', 'memcal week' "
            "or 'memcal brief'."
        )
