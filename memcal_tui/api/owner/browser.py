"""Opens a link in the owner's browser, where this terminal has one beside it."""

import os
import subprocess
import sys
from threading import Thread


def has_browser() -> bool:
    if os.environ.get("BROWSER"):
        return True
    desktop = sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    return bool(desktop) and "SSH_CONNECTION" not in os.environ


def open_link(link: str) -> None:
    """From a child process, so that a browser can neither print over the app nor hold it up."""
    child = subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", link],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    Thread(target=child.wait, daemon=True).start()
