"""HTTP servers on loopback that answer as a test tells them."""

import socket
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        reply = self.server.reply(self)
        if reply == "hang":
            self.server.ended.wait()
        elif reply == "drop":
            self.wfile.write(b"HTTP/1.0 207 OK\r\nContent-Length: 999\r\n\r\nBEGIN:VCAL")
            self.connection.shutdown(socket.SHUT_RDWR)
        else:
            status, headers, body = reply
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(body)

    do_GET = do_POST = do_PROPFIND = do_REPORT = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    """Starts servers whose `reply(request)` gives status, headers and body, "hang" or "drop"."""
    servers = []

    def start(reply, authority: trustme.CA | None = None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.reply, server.requests, server.ended = reply, [], threading.Event()
        if authority:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(tls)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if authority else 'http'}://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.ended.set()
        server.shutdown()
        server.server_close()
