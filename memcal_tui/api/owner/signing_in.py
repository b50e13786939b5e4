"""Signs a source in with a browser or a device code. Nothing is kept until the source works."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import msgspec
from msgspec.structs import replace

from memcal_tui.api.collector import open_source, vault_of
from memcal_tui.api.owner import browser, source_admin
from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal, SourceError
from memcal_tui.home import Home
from memcal_tui.secrets import NoKeyring, TrialVault
from memcal_tui.sources.oauth import grants
from memcal_tui.sources.oauth.browser_flow import BrowserFlow
from memcal_tui.sources.oauth.device_flow import DeviceFlow
from memcal_tui.sources.oauth.grants import Denied, Grant
from memcal_tui.sources.oauth.oauth_client import OAuthSettings, oauth_client
from memcal_tui.sources.oauth.oauth_providers import (
    OAuthProvider,
    SetupStep,
    endpoints_of,
    provider_named,
    scope_to_ask,
)
from memcal_tui.sources.oauth.oauth_refusals import explained
from memcal_tui.sources.registry import source_class
from memcal_tui.text import one_line

POLL_SECONDS = 0.2
CLIENT_SETTINGS = ("client_id", "tenant")
_TIMEOUT_SECONDS = 30
_WHOSE_GRANT = (*OAuthSettings.__struct_fields__, "user", "host", "url")


def provider_of(config: SourceConfig) -> OAuthProvider:
    if not config.oauth:
        raise Refusal(
            f"{config.name} does not sign in with a browser. "
            f"'memcal source secret {config.name}' replaces its password, token or link."
        )
    return provider_named(config.oauth)


def setup_steps(config: SourceConfig, *, has_client: bool = False) -> list[SetupStep]:
    """How to get a client id that serves this source, or what one in use may still lack."""
    scope = source_class(config.kind).oauth_scopes.get(config.oauth, "")
    steps = (step for step in provider_of(config).steps if step.for_scope in scope)
    return [step for step in steps if step.for_scope or not has_client]


def client_in_use(home: Home, config: SourceConfig) -> tuple[str, dict[str, str]] | None:
    """A source with the same provider, and the settings that name its client."""
    for other in home.config.sources.values():
        if other.oauth == config.oauth and "client_id" in other.settings:
            return other.name, {key: str(other.settings.get(key, "")) for key in CLIENT_SETTINGS}
    return None


def kept_client_secret(home: Home, config: SourceConfig) -> str:
    """That of any source with this client, so that it is typed only once."""
    client = config.oauth, config.settings.get("client_id")
    for name in sorted(home.config.sources, key=lambda name: name != config.name):
        with suppress(NoKeyring):
            grant = grants.kept(vault_of(home, name))
            if grant and (grant.client.provider, grant.client.client_id) == client:
                return grant.client_secret
    return ""


def needs_new_grant(before: SourceConfig, after: SourceConfig) -> bool:
    changed = (before.settings.get(key) != after.settings.get(key) for key in _WHOSE_GRANT)
    return bool(after.oauth) and any(changed)


class SignIn:
    """One attempt: show `link` and `user_code`, `poll` until it answers, `save`, and `close`.

    With `device` None, a code is used where there is no browser and the provider has codes.
    """

    def __init__(
        self, home: Home, config: SourceConfig, client_secret: str = "", device: bool | None = None
    ) -> None:
        self._home, self._config, self._trial = home, config, TrialVault()
        self.provider = provider = provider_of(config)
        open_source(home, config).close()
        given = {k: v for k, v in config.settings.items() if k in OAuthSettings.__struct_fields__}
        scopes = source_class(config.kind).oauth_scopes
        client = oauth_client(msgspec.convert(given, OAuthSettings), scopes, config.name)
        client_secret = client_secret.strip() or kept_client_secret(home, config)
        if provider.needs_secret and not client_secret:
            raise Refusal(f"{provider.label} needs the client's secret too. Give it.")
        endpoints = endpoints_of(client, _TIMEOUT_SECONDS)
        self._grant = Grant(client, endpoints.token_endpoint, client_secret)
        if provider.repeats_scope:
            self._grant = replace(self._grant, token_scope=scope_to_ask(client))
        device_url = endpoints.device_authorization_endpoint
        self.has_codes = bool(device_url)
        if device and not device_url:
            raise Refusal(
                f"{provider.label} gives no device code for this. Use --browser: the link opens "
                "on any machine, and you paste back the address where it ends."
            )
        self._flow: BrowserFlow | DeviceFlow
        if device or (device is None and device_url and not browser.has_browser()):
            with _explaining():
                self._flow = DeviceFlow(self._grant, device_url, self._redeem, _TIMEOUT_SECONDS)
        else:
            user, page = config.settings.get("user", ""), endpoints.authorization_endpoint
            self._flow = BrowserFlow(client, page, user, self._redeem)
        self.link, self.user_code = self._flow.link, self._flow.user_code

    def paste(self, address: str) -> None:
        """For a browser on another machine, which cannot reach this one's loopback."""
        if isinstance(self._flow, BrowserFlow):
            self._flow.came_back(address)

    def poll(self) -> bool:
        """Whether the owner has signed in. It does not wait for them."""
        with _explaining():
            if (grant := self._flow.poll()) is None:
                return False
        if not grant.refresh_token:
            raise SourceError(
                f"{self.provider.label} gave no refresh token, so the sign-in would not last. "
                "Allow the client offline access."
            )
        grants.keep(self._trial, grant)
        return True

    def check(self) -> str:
        """Tries the source with the new grant, which replaces no working one if it fails."""
        with closing(open_source(self._home, self._config, vault=self._trial)) as source:
            return one_line(source.check(), 400)

    def notice(self) -> str:
        """What the owner must be told about where the grant is kept."""
        return vault_of(self._home, self._config.name).notice()

    def add(self, review_days: float) -> None:
        source_admin.check_name(self._home, self._config.name)
        self._keep()
        source_admin.add(self._home, self._config, review_days=review_days)

    def save(self) -> bool:
        """For a source that exists. Says whether it starts over."""
        source_admin.configured(self._home, self._config.name)
        self._keep()
        return source_admin.change(self._home, self._config, signed_in=True)

    def close(self) -> None:
        self._flow.close()

    def _redeem(self, form: dict[str, str]) -> Grant:
        return grants.redeemed(self._grant, form, self._home.clock.now(), _TIMEOUT_SECONDS)

    def _keep(self) -> None:
        # The check may have rotated the refresh token, so the trial's is the one to keep.
        grant, vault = grants.kept(self._trial), vault_of(self._home, self._config.name)
        assert grant is not None
        with vault.locked():
            grants.keep(vault, grant)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except Denied as denied:
        raise explained(denied) from None
