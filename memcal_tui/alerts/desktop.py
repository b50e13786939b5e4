"""A desktop notification: over the session's D-Bus on Linux, through osascript on macOS."""

import html
import subprocess
import sys

from memcal_tui.alerts.notices import Notice
from memcal_tui.errors import MemcalError

_SECONDS = 10
# The words are arguments, so that a title can never be read as script.
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)


def show(notice: Notice) -> None:
    if not (_by_osascript if sys.platform == "darwin" else _by_dbus)(notice):
        raise MemcalError(
            "No desktop took the notification. Run memcal in a desktop session, "
            "or turn these off with 'memcal alerts --no-desktop'."
        )


def _by_osascript(notice: Notice) -> bool:
    script = [word for line in _APPLESCRIPT for word in ("-e", line)]
    command = ["osascript", *script, "--", notice.title, notice.text]
    try:
        subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def _by_dbus(notice: Notice) -> bool:
    from jeepney import DBusAddress, MessageType, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    service = "org.freedesktop.Notifications"
    address = DBusAddress("/org/freedesktop/Notifications", service, service)
    # Most desktops read the body as markup.
    body = html.escape(notice.text, quote=False)
    arguments: tuple[object, ...] = (
        "memcal",
        0,
        "x-office-calendar",
        notice.title,
        body,
        [],
        {},
        -1,
    )
    call = new_method_call(address, "Notify", "susssasa{sv}i", arguments)
    try:
        connection = open_dbus_connection()
    except (KeyError, OSError, RuntimeError, ValueError):
        return False
    with connection:
        try:
            reply = connection.send_and_get_reply(call, timeout=_SECONDS)
        except OSError as error:
            # A slow desktop has the call already, and must not get it twice.
            return isinstance(error, TimeoutError)
    return bool(reply.header.message_type == MessageType.method_return)
