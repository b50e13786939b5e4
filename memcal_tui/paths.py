"""Where the home and its socket are. Imports only `os`: every hook starts here."""

import os
import sys

SOCKET_NAME = "memcal.sock"


def home_path() -> str:
    if chosen := os.environ.get("MEMCAL_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "darwin":
        data = os.path.expanduser("~/Library/Application Support")
    else:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "memcal-tui")
