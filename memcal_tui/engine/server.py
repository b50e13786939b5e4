"""The socket: one thread a connection, open to this user alone."""

import os
import selectors
import socket
import stat
import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path

from memcal_tui import limits, priority
from memcal_tui.api import rpc
from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.paths import SOCKET_NAME

_ADDRESS_BYTES = 103
"""The longest socket address that both Linux and macOS take."""


class Server:
    """Only the holder of the engine's lock may make one: any socket file it finds is stale."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._clients: set[socket.socket] = set()
        self._public = home.path / SOCKET_NAME
        self._address = _address_for(self._public)
        self._remove_files()
        self._listener = socket.socket(socket.AF_UNIX)
        self._stop_signal, self._stop_sender = socket.socketpair()
        # Nobody can connect before `listen`, so the mode is right before it matters.
        self._listener.bind(str(self._address))
        self._address.chmod(0o600)
        self._listener.listen(256)
        if self._address != self._public:
            self._public.symlink_to(self._address)
        self._accepting = threading.Thread(target=self._accept, name="socket", daemon=True)
        self._accepting.start()

    def close(self) -> None:
        self._remove_files()
        self._stop_sender.close()
        self._accepting.join()
        self._listener.close()
        self._stop_signal.close()
        for client in list(self._clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RD)

    def _remove_files(self) -> None:
        self._public.unlink(missing_ok=True)
        self._address.unlink(missing_ok=True)

    def _accept(self) -> None:
        with selectors.DefaultSelector() as ready:
            ready.register(self._listener, selectors.EVENT_READ)
            ready.register(self._stop_signal, selectors.EVENT_READ)
            while all(key.fileobj is self._listener for key, _ in ready.select()):
                try:
                    client, _ = self._listener.accept()
                except OSError:
                    # Out of descriptors: give the open connections time to end.
                    threading.Event().wait(0.05)
                    continue
                self._clients.add(client)
                threading.Thread(target=self._converse, args=[client], daemon=True).start()

    def _converse(self, client: socket.socket) -> None:
        with suppress(OSError), client, client.makefile("rb") as lines:
            while line := lines.readline(limits.SOCKET_LINE_BYTES + 1):
                if len(line) > limits.SOCKET_LINE_BYTES:
                    size = f"{limits.SOCKET_LINE_BYTES // limits.MIB} MiB"
                    refusal = f"A request is over the limit of {size}. Send less in one line."
                    client.sendall(rpc.error_line(rpc.INVALID_REQUEST, refusal))
                    while line and not line.endswith(b"\n"):
                        line = lines.readline(limits.MIB)
                elif line.strip():
                    with priority.serving():
                        reply = rpc.answer(self._home, line)
                    self._home.release()
                    client.sendall(reply)
        self._clients.discard(client)


def answers(home: Home, seconds: float) -> bool:
    """Connecting proves nothing: the system accepts for a stopped process too."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as engine:
            engine.settimeout(left)
            engine.connect(str(_address_for(home.path / SOCKET_NAME)))
            engine.sendall(b"{}\n")
            if engine.recv(1):
                return True
        # An engine that is starting has its lock a moment before its socket.
        time.sleep(0.05)
    return False


def _address_for(public: Path) -> Path:
    if len(os.fsencode(public)) <= _ADDRESS_BYTES:
        return public
    folder = Path(f"/tmp/memcal-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700:
        raise MemcalError(
            f"The home's path is too long for a socket, and {folder} is not private to you. "
            "Remove that folder, or set MEMCAL_HOME to a shorter path."
        )
    return folder / f"{zlib.crc32(os.fsencode(public)):08x}.sock"
