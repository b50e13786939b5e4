"""Signs in with a code that the owner types on any other device (RFC 8628)."""

import time

from msgspec import Struct

from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.oauth import grants
from memcal_tui.sources.oauth.grants import Denied, Grant, Redeem, Seconds
from memcal_tui.sources.oauth.oauth_providers import scope_to_ask
from memcal_tui.text import one_line

_SLOW_DOWN_SECONDS = 5


class _Codes(Struct):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: Seconds
    interval: Seconds = 5


class DeviceFlow:
    def __init__(self, grant: Grant, url: str, redeem: Redeem, timeout: float) -> None:
        import httpx

        codes = grants.post(grant, url, {"scope": scope_to_ask(grant.client)}, _Codes, timeout)
        with http.plain_errors(grants.SERVER):
            page = httpx.URL(codes.verification_uri)
        http.require_tls(page.scheme, page.host)
        self.link, self.user_code = str(page), one_line(codes.user_code, 40)
        self._redeem, self._device_code = redeem, codes.device_code
        self._interval = max(codes.interval, 1)
        self._due = time.monotonic() + self._interval
        self._deadline = time.monotonic() + codes.expires_in

    def poll(self) -> Grant | None:
        """It asks the server no more often than the server allows."""
        if time.monotonic() > self._deadline:
            raise Denied("expired_token")
        if time.monotonic() < self._due:
            return None
        try:
            return self._redeem(
                {
                    "grant_type": "urn:ietf:params:oauth:grant-type:device_code",
                    "device_code": self._device_code,
                }
            )
        except Denied as denied:
            if denied.passing:
                self._interval += _SLOW_DOWN_SECONDS
            elif denied.code != "authorization_pending":
                raise
        except SourceError as unanswered:
            self._interval = max(self._interval * 2, unanswered.retry_after or 0)
        self._due = time.monotonic() + self._interval
        return None

    def close(self) -> None:
        """The code expires by itself."""
