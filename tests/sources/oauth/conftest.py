from contextlib import closing

import pytest
from msgspec.structs import replace

from memcal_tui.api.owner.signing_in import SignIn
from memcal_tui.sources import presets
from memcal_tui.sources.oauth.oauth_providers import PROVIDERS, Endpoints
from tests.support import imap, oidc
from tests.support.servers import eventually
from tests.support.web_servers import web  # noqa: F401


@pytest.fixture(autouse=True)
def _no_browser(monkeypatch):
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "a test")


@pytest.fixture(scope="module")
def running_issuer():
    with oidc.issuer() as issuer:
        yield issuer


@pytest.fixture
def issuer(running_issuer):
    running_issuer.control(reset=1)
    return running_issuer


@pytest.fixture(scope="module")
def mailbox(running_issuer):
    """A Dovecot that asks the issuer about each token."""
    with imap.dovecot(running_issuer.introspection_url) as server:
        server.deliver(imap.mail("Poker on Saturday"))
        yield server


@pytest.fixture
def providers_here(issuer, mailbox, monkeypatch):
    """Google's and Microsoft's own habits and presets, with their addresses on loopback."""
    for name, provider in PROVIDERS.items():
        device = provider.endpoints.device_authorization_endpoint and f"{issuer.url}/device/auth"
        endpoints = Endpoints(f"{issuer.url}/auth", f"{issuer.url}/token", device)
        monkeypatch.setitem(PROVIDERS, name, replace(provider, endpoints=endpoints))
    for name in ("gmail-oauth", "outlook"):
        preset = presets.PRESETS[name]
        here = replace(preset, settings=preset.settings | mailbox.settings)
        monkeypatch.setitem(presets.PRESETS, name, here)


@pytest.fixture
def sign_in(issuer):
    """Goes through either flow as the owner. It saves nothing."""

    def go(home, config, client_secret="", device=False, **owner):
        with closing(SignIn(home, config, client_secret, device)) as attempt:
            issuer.approve(attempt.link, attempt.user_code, **owner)
            eventually(attempt.poll)
        return attempt

    return go
