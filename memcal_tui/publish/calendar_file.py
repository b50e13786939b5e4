"""Publishes to an `.ics` file, which is only ever written."""

import os
from pathlib import Path

from memcal_tui.errors import MemcalError
from memcal_tui.plans.model import Plan
from memcal_tui.publish import vevents

_HEAD_BYTES = 1024


def checked_path(given: str, home: Path) -> Path:
    """Refuses a file that memcal did not write. A relative path starts in the home."""
    path = (home / os.path.expanduser(given)).resolve()
    if path.exists() and (
        not path.is_file() or (path.stat().st_size and vevents.PRODUCT not in _head(path))
    ):
        raise MemcalError(
            f"{path} exists, and memcal did not write it. "
            "Give [publish] the path of a new file, such as ~/calendars/memcal.ics."
        )
    return path


def write(path: Path, plans: dict[str, Plan], now: float, *, again: bool) -> bool:
    """Says whether it had to. A reader sees the old file or the new one, never a part."""
    named = sorted(plans.items())
    digest = vevents.digest(named)
    if not again and path.exists() and digest in _head(path):
        return False
    entries = (one for name, plan in named for one in vevents.components(name, plan, now))
    text = vevents.calendar_text(entries, {"X-WR-CALNAME": "memcal", "X-MEMCAL-DIGEST": digest})
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    draft.unlink(missing_ok=True)
    with open(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "wb") as file:
        if path.exists():
            # The owner may have opened it to a web server.
            os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    return True


def _head(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).decode(errors="replace")
