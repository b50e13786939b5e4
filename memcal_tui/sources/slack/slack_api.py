"""The few read-only methods of Slack's Web API that are needed, with paging and rate limits."""

from collections.abc import Iterator
from typing import Any

from memcal_tui.clock import MINUTE
from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.base import Context
from memcal_tui.text import one_line

_REMEDY = "Copy the User OAuth Token (xoxp-) from your Slack app's settings, and store that."
_SIGN_IN = ("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive")


class SlackRefusal(SourceError):
    """Slack answered, with `ok: false`."""

    def __init__(self, method: str, code: str, needed: str) -> None:
        if code in _SIGN_IN or code == "not_allowed_token_type":
            told = f"refused the token ({code}). {_REMEDY}"
        elif code == "missing_scope":
            told = f"needs the user scope {needed}. Add it to your Slack app and reinstall that."
        else:
            told = f"could not answer {method} ({code}). It will be tried again."
        super().__init__(f"Slack {told}")
        self.code = code


class SlackApi:
    def __init__(self, url: str, context: Context) -> None:
        self._base = url.rstrip("/")
        self._interrupt = context.interrupt
        self._client = http.token_client(context)
        self._answered: set[str] = set()

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, **arguments: str | int) -> dict[str, Any]:
        """A pass over many channels is bound to use up a method's allowance, so it sits that out.

        A limit that is met at once, or again after the pause, fails the pass instead.
        """
        try:
            reply = self._request(method, arguments)
        except SourceError as error:
            pause = error.retry_after
            if pause is None or pause > MINUTE or method not in self._answered:
                raise
            if self._interrupt.wait(pause):
                raise
            reply = self._request(method, arguments)
        self._answered.add(method)
        return reply

    def pages(self, method: str, key: str, **arguments: str | int) -> Iterator[list[Any]]:
        """A page can be short or empty and still not be the last."""
        while True:
            reply = self.call(method, **arguments)
            if not isinstance(items := reply.get(key), list):
                raise _not_slack()
            yield items
            following = (reply.get("response_metadata") or {}).get("next_cursor")
            if not following or following == arguments.get("cursor"):
                return
            arguments["cursor"] = following

    def _request(self, method: str, arguments: dict[str, str | int]) -> dict[str, Any]:
        with http.plain_errors("Slack", _REMEDY):
            response = self._client.get(f"{self._base}/{method}", params=arguments)
            response.raise_for_status()
        try:
            reply = http.json_in(response.content)
        except ValueError:
            raise _not_slack() from None
        if not isinstance(reply, dict) or "ok" not in reply:
            raise _not_slack()
        if not reply["ok"]:
            code, needed = (one_line(str(reply.get(key))) for key in ("error", "needed"))
            raise SlackRefusal(method, code, needed)
        return reply


def _not_slack() -> SourceError:
    return SourceError(
        "What answered is not Slack's API. Check the network, and url if you have set it."
    )
