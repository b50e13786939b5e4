"""Long jobs stand back while someone waits on this process: a turn, or a key's paint.

They share one interpreter, so without this a collection doubles the time of both.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_PAUSE = 0.2
_PAUSE_PER_WORK = 8
"""A job pauses for at most this many times the work that it just did, so it is never starved."""
_GLANCE_SECONDS = 0.002

_serving: set[int] = set()
_expected_until = 0.0
_thread = threading.local()


@contextmanager
def serving() -> Iterator[None]:
    _serving.add(threading.get_ident())
    try:
        yield
    finally:
        _serving.discard(threading.get_ident())


def is_serving() -> bool:
    return threading.get_ident() in _serving


def expect(seconds: float) -> None:
    """For work whose end nobody reports."""
    global _expected_until
    _expected_until = time.monotonic() + seconds


def work_in_background() -> None:
    """Makes the calling thread one that stands back."""
    _thread.worked_until = time.thread_time()


def stand_back() -> None:
    """Call outside a transaction. It does nothing in other threads."""
    if not hasattr(_thread, "worked_until"):
        return
    worked = time.thread_time() - _thread.worked_until
    deadline = time.monotonic() + min(worked * _PAUSE_PER_WORK, _LONGEST_PAUSE)
    while (now := time.monotonic()) < deadline and (_serving or now < _expected_until):
        time.sleep(_GLANCE_SECONDS)
    _thread.worked_until = time.thread_time()
