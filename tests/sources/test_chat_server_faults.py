"""Faults that a real server cannot be asked for, played by a bare socket on loopback."""

import socket
import ssl
from contextlib import suppress
from threading import Thread
from types import SimpleNamespace

import pytest
import trustme

from memcal_tui.errors import SourceError

SECRET = "a-secret-token"


def reply(status, body, headers=""):
    head = f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
    return lambda peer: (peer.recv(65536), peer.sendall((head + body).encode()))


def untrusted(peer):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    context.wrap_socket(peer, server_side=True).close()


def hang(peer):
    while peer.recv(65536):
        pass


FAULTS = {
    "cannot be trusted": untrusted,
    "did not answer in time": hang,
    "dropped the connection": lambda peer: peer.recv(65536),
    "limiting requests": reply(429, '{"retry_after_ms": 7000}', "Retry-After: 7\r\n"),
    "fault of its own": reply(502, "<html>"),
    "refused the sign-in": reply(401, '{"errcode": "M_UNKNOWN_TOKEN"}'),
    "other than Matrix|not Slack": reply(200, "<html>Welcome to the hotel"),
}


@pytest.mark.parametrize("kind", ["matrix", "slack"])
@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_a_plain_error_and_moves_no_cursor(kind, words, follow):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def serve():
            with suppress(OSError), listener.accept()[0] as peer:
                FAULTS[words](peer)

        Thread(target=serve, daemon=True).start()
        scheme = "https" if FAULTS[words] is untrusted else "http"
        url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
        account = SimpleNamespace(kind=kind, settings={"url": url}, secret=SECRET)
        follower = follow(account, timeout=0.2 if FAULTS[words] is hang else 30)
        with pytest.raises(SourceError, match=words) as raised:
            follower.collect()
    assert SECRET not in str(raised.value) and not follower.batches
    assert raised.value.retry_after == (7 if words == "limiting requests" else None)
