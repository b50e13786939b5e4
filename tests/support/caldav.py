"""A real Radicale on loopback, and calendar data to put on it."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx

from tests.support.servers import free_port, running


def vevent(uid, *lines, title="Poker", start="DTSTART;TZID=America/New_York:20270306T200000"):
    head = ["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20270101T120000Z", f"SUMMARY:{title}", start]
    return "\r\n".join([*head, *lines, "END:VEVENT"])


def vcalendar(*parts):
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//memcal-tui//tests//EN"]
    return "\r\n".join([*head, *parts, "END:VCALENDAR", ""])


class CalendarAccount:
    """One user, who starts with an empty calendar named `home`."""

    password = "pässword"

    def __init__(self, url, folder, user):
        self.url, self.folder, self.user = url, folder, user
        self.settings = {"url": url, "user": user}
        self.http = httpx.Client(
            base_url=f"{url}{user}/", auth=(user, self.password), timeout=300, trust_env=False
        )

    def add_calendar(self, calendar):
        body = (
            '<C:mkcalendar xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><set><prop>'
            f"<displayname>{calendar}</displayname></prop></set></C:mkcalendar>"
        )
        self.http.request("MKCALENDAR", f"{quote(calendar)}/", content=body).raise_for_status()

    def put(self, ics, calendar="home"):
        """Adds or replaces one entry, and returns its UID."""
        uid = next(line[4:] for line in ics.splitlines() if line.startswith("UID:"))
        self.http.put(_address(calendar, uid), content=ics).raise_for_status()
        return uid

    def fill(self, ics, calendar="home"):
        """Replaces a calendar's entries with all those in `ics`."""
        self.http.put(f"{quote(calendar)}/", content=ics).raise_for_status()

    def delete(self, uid=None, calendar="home"):
        """One entry, or with no UID the calendar."""
        address = _address(calendar, uid) if uid else f"{quote(calendar)}/"
        self.http.delete(address).raise_for_status()

    def expire_tokens(self):
        tokens = list(self.folder.glob(f"data/*/{self.user}/*/.Radicale.cache/sync-token/*"))
        assert tokens
        for token in tokens:
            token.unlink()

    def another_user(self, user):
        """A fresh account on the same server."""
        with open(self.folder / "users", "a", encoding="utf-8") as users:
            users.write(f"{user}:{self.password}\n")
        account = CalendarAccount(self.url, self.folder, user)
        account.add_calendar("home")
        return account


def _address(calendar, uid):
    return quote(f"{calendar}/{uid}.ics")


@contextmanager
def caldav_server():
    """Gives a `CalendarAccount`."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        (folder / "users").write_text(f"me:{CalendarAccount.password}\n", "utf-8")
        command = [
            *(sys.executable, "-m", "radicale", "--config", ""),
            *("--server-hosts", f"127.0.0.1:{port}", "--server-timeout", "300"),
            *("--auth-type", "htpasswd", "--auth-delay", "0"),
            *("--auth-htpasswd-filename", folder / "users", "--auth-htpasswd-encryption", "plain"),
            *("--storage-filesystem-folder", folder / "data"),
            "--no-storage-filesystem-fsync",
        ]
        with running(command, port, folder / "log"):
            account = CalendarAccount(f"http://127.0.0.1:{port}/", folder, "me")
            account.add_calendar("home")
            yield account
