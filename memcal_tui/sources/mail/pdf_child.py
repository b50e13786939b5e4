"""The process that opens PDFs. It is run by its path, so that it loads nothing else of memcal.

It reads a length and a file from stdin, and answers with a line of JSON. At any limit it dies.
"""

import json
import os
import resource
import signal
import sys
import threading
import time
from contextlib import suppress

import pypdfium2  # type: ignore[import-untyped]


def serve(pages: int, chars: int, cpu_seconds: float, memory_bytes: int, idle_seconds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        # A lower limit that it has inherited cannot be raised.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    else:
        threading.Thread(target=_watch_memory, args=[memory_bytes], daemon=True).start()
    signal.alarm(idle_seconds)
    while size := sys.stdin.buffer.readline():
        signal.alarm(idle_seconds)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        print(json.dumps(_read(sys.stdin.buffer.read(int(size)), pages, chars)), flush=True)
        signal.alarm(idle_seconds)


def _watch_memory(most_bytes: int) -> None:
    """macOS does not enforce the limit."""
    while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < most_bytes:
        time.sleep(0.02)
    os._exit(1)


def _read(data: bytes, pages: int, chars: int) -> tuple[str, str]:
    """The outcome, and the text."""
    texts: list[str] = []
    try:
        with pypdfium2.PdfDocument(data) as document:
            for index in range(len(document)):
                if index == pages:
                    return "cut", "\n\n".join(texts)
                page = document[index]
                texts.append(page.get_textpage().get_text_range())
                page.close()
                if sum(map(len, texts)) > chars:
                    return "cut", "\n\n".join(texts)[:chars]
    except pypdfium2.PdfiumError as error:
        failure = "locked" if "password" in str(error).lower() else "damaged"
        return "cut" if texts else failure, "\n\n".join(texts)
    return "whole", "\n\n".join(texts)


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
