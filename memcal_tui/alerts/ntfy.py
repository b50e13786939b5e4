"""Sends a notice to one topic of an ntfy server."""

import re
from urllib.parse import urlsplit

from memcal_tui import secrets
from memcal_tui.alerts.alert_config import AlertConfig
from memcal_tui.alerts.notices import Notice
from memcal_tui.errors import MemcalError
from memcal_tui.sources import http

_WHAT = "The ntfy server"
_REMEDY = "Check ntfy_token_command in [alerts], and that the token may write to the topic."
_SECONDS = 15


class NtfyTopic:
    def __init__(self, config: AlertConfig) -> None:
        command = config.ntfy_url_command
        self._server, self._topic = split_url(
            secrets.from_command(command) if command else config.ntfy_url or ""
        )
        token = config.ntfy_token_command and secrets.from_command(config.ntfy_token_command)
        headers = {b"Authorization": f"Bearer {token.strip()}".encode()} if token else {}
        self._client = http.guarded_client(_SECONDS, headers=headers, follow_redirects=False)

    def send(self, notice: Notice, attempt: str) -> None:
        """On the phone, a second message with the same `attempt` replaces the first."""
        body = {"topic": self._topic, "title": notice.title, "message": notice.text}
        with http.plain_errors(_WHAT, _REMEDY):
            response = self._client.post(f"{self._server}/", json=body | {"sequence_id": attempt})
            response.raise_for_status()
        if attempt not in response.text and self._topic not in response.text:
            raise MemcalError(
                f"{_WHAT} did not answer as ntfy does. Check the network and its URL."
            )

    def has(self, attempt: str) -> bool:
        """False too if the token may only write, or the server has let the message expire."""
        with http.plain_errors(_WHAT, _REMEDY):
            response = self._client.get(f"{self._server}/{self._topic}/json", params={"poll": 1})
            if response.status_code not in (401, 403):
                response.raise_for_status()
        return f'"{attempt}"' in response.text

    def close(self) -> None:
        self._client.close()


def split_url(given: str) -> tuple[str, str]:
    """The server and the topic."""
    url = given.strip().rstrip("/")
    server, _, topic = (url if "://" in url else f"https://{url}").rpartition("/")
    try:
        parts = urlsplit(server)
        is_usable = parts.hostname and parts.port != 0 and not parts.password
    except ValueError:
        is_usable = False
    if not (is_usable and re.fullmatch(r"[-\w]{1,64}", topic, re.ASCII)):
        raise MemcalError("Give ntfy's URL with its topic and no password: https://ntfy.sh/TOPIC.")
    http.require_tls(parts.scheme, parts.hostname or "")
    return server, topic
