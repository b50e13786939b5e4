"""Gives a source a current access token, and renews it when it is old or refused."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from memcal_tui.errors import SecretRefused, SourceError
from memcal_tui.sources.base import Context
from memcal_tui.sources.oauth import grants
from memcal_tui.sources.oauth.grants import Denied, Grant
from memcal_tui.sources.oauth.oauth_client import OAuthSettings, oauth_client

Result = TypeVar("Result")


class AccessTokens:
    def __init__(
        self, settings: OAuthSettings, scopes: Mapping[str, str], context: Context
    ) -> None:
        self._client = oauth_client(settings, scopes, context.name)
        self._context = context
        # Short, so that the brief shows it whole.
        self.remedy = f"Sign in again, in the app or with 'memcal source login {context.name}'."

    def using(self, request: Callable[[str], Result]) -> Result:
        """Calls it with a token, and once more with a new one if it raises `SecretRefused`.

        A server refuses an expired token as it does a wrong one.
        """
        token = self._current()
        try:
            return request(token)
        except SecretRefused:
            return request(self._current(refused=token))

    def _current(self, refused: str = "") -> str:
        """Read afresh each time, as another process may have renewed it or signed in again."""
        vault = self._context.vault
        # A refresh token may serve only once, and a second use can end the grant.
        with vault.locked():
            grant = grants.kept(vault)
            if grant is None or grant.client != self._client:
                raise SourceError(f"This source is not signed in. {self.remedy}")
            if grant.access_token == refused or self._context.clock.now() >= grant.renew_at:
                grant = self._refreshed(grant)
                grants.keep(vault, grant)
        return grant.access_token

    def _refreshed(self, grant: Grant) -> Grant:
        form = {"grant_type": "refresh_token", "refresh_token": grant.refresh_token}
        try:
            return grants.redeemed(grant, form, self._context.clock.now(), self._context.timeout)
        except Denied as denied:
            if denied.passing:
                raise SourceError(f"{denied} It will be tried again.") from None
            # The token is kept: a refusal under a firm's rules can end when the network changes.
            raise SourceError(f"The sign-in has ended. {self.remedy} ({denied.codes})") from None
