"""Signs in through a browser that comes back to a port on loopback (RFC 8252), with PKCE."""

import base64
import hashlib
import secrets
import time
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from memcal_tui.clock import MINUTE
from memcal_tui.errors import Refusal
from memcal_tui.sources.oauth.grants import Denied, Grant, Redeem
from memcal_tui.sources.oauth.oauth_client import OAuthClient
from memcal_tui.sources.oauth.oauth_providers import provider_named, scope_to_ask

PATIENCE_SECONDS = 30 * MINUTE


class BrowserFlow:
    user_code = ""

    def __init__(self, client: OAuthClient, page: str, login_hint: str, redeem: Redeem) -> None:
        provider = provider_named(client.provider)
        self._redeem = redeem
        self._state, self._verifier = secrets.token_urlsafe(16), secrets.token_urlsafe(48)
        self._answer: dict[str, str] | None = None
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        self._listener = _Listener(self)
        self._redirect = f"http://{provider.redirect_host}:{self._listener.server_address[1]}"
        digest = hashlib.sha256(self._verifier.encode()).digest()
        query = provider.parameters | {
            "client_id": client.client_id,
            "response_type": "code",
            "redirect_uri": self._redirect,
            "scope": scope_to_ask(client),
            "state": self._state,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        if login_hint:
            query["login_hint"] = login_hint
        self.link = f"{page}{'&' if '?' in page else '?'}{urlencode(query, quote_via=quote)}"
        Thread(target=self._listener.serve_forever, args=[0.05], daemon=True).start()

    def came_back(self, address: str) -> None:
        """Takes the address that the browser was sent to, from the listener or from the owner."""
        answer = dict(parse_qsl(address.strip().partition("?")[2].partition("#")[0]))
        if not answer.keys() & {"code", "error"}:
            raise Refusal(
                "That is not where the browser ended. Paste the address that starts with "
                f"{self._redirect}, whole."
            )
        if not secrets.compare_digest(answer.get("state", "").encode(), self._state.encode()):
            raise Refusal("That address is from another sign-in. Open the newest link.")
        self._answer = self._answer or answer

    def poll(self) -> Grant | None:
        if (answer := self._answer) is None:
            if time.monotonic() > self._deadline:
                raise Denied("expired_token")
            return None
        if "error" in answer:
            raise Denied(answer["error"], answer.get("error_description", ""))
        return self._redeem(
            {
                "grant_type": "authorization_code",
                "code": answer["code"],
                "redirect_uri": self._redirect,
                "code_verifier": self._verifier,
            }
        )

    def close(self) -> None:
        self._listener.shutdown()
        self._listener.server_close()


class _Listener(ThreadingTCPServer):
    """Threaded, since browsers open spare connections and say nothing on them."""

    daemon_threads = True

    def __init__(self, flow: BrowserFlow) -> None:
        super().__init__(("127.0.0.1", 0), _Redirect)
        self.flow = flow

    def handle_error(self, *_: Any) -> None:
        """A dropped connection must not print over the app."""


class _Redirect(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 10

    def do_GET(self) -> None:
        try:
            self.server.flow.came_back(self.path)
            status, text = 200, "Memcal has the answer. Close this tab and go back to the terminal."
        except Refusal as refusal:
            status, text = 400, str(refusal)
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        """The request's line holds the code."""
