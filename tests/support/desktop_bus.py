"""A private D-Bus session, with a stand-in for the desktop's notification service."""

import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def private_bus():
    """Gives its address."""
    if not shutil.which("dbus-run-session"):
        pytest.skip("dbus-run-session is not installed")
    command = ["dbus-run-session", "--", "sh", "-c", 'echo "$DBUS_SESSION_BUS_ADDRESS"; exec cat']
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as session:
        yield session.stdout.readline().strip()


@contextmanager
def notification_service(address):
    """Gives the list of what it has shown, each as title and text."""
    from jeepney import MessageType, new_method_return
    from jeepney.bus_messages import message_bus
    from jeepney.io.blocking import open_dbus_connection

    shown, stop = [], threading.Event()

    def serve():
        while not stop.is_set():
            with suppress(TimeoutError):
                call = connection.receive(timeout=0.05)
                if call.header.message_type == MessageType.method_call:
                    shown.append(call.body[3:5])
                    connection.send(new_method_return(call, "u", (len(shown),)))

    with open_dbus_connection(address) as connection:
        connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield shown
        finally:
            stop.set()
            thread.join()
