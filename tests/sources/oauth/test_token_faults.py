"""Answers that oidc-provider does not give: faults, pauses and each provider's own wording."""

import json
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from memcal_tui.errors import SecretRefused, SourceError
from memcal_tui.secrets import Vault
from memcal_tui.sources.base import Context
from memcal_tui.sources.oauth import device_flow, grants
from memcal_tui.sources.oauth.access_tokens import AccessTokens
from memcal_tui.sources.oauth.grants import Denied, Grant
from memcal_tui.sources.oauth.oauth_client import OAuthClient, OAuthSettings
from memcal_tui.sources.oauth.oauth_providers import endpoints_of
from memcal_tui.sources.oauth.oauth_refusals import explained

CLIENT = OAuthClient("google", "id", "", "mail")
CODES = {"device_code": "d", "user_code": "U", "verification_uri": "https://example.org"}


def answer(status=200, headers=None, **body):
    return status, headers or {}, json.dumps(body).encode()


@pytest.fixture
def account(web, clock, tmp_path):
    """Its access token is due for renewal. The server gives `answers` in turn."""
    answers, vault = [], Vault(tmp_path / "vault")
    server = web(lambda _: answers.pop(0))
    grants.keep(vault, Grant(CLIENT, server.url, refresh_token="lasting", access_token="old"))
    context = Context(name="mail", clock=clock, secret=str, history_before=0, vault=vault)

    def tokens(client_id="id"):
        settings = OAuthSettings(oauth="google", client_id=client_id)
        return AccessTokens(settings, {"google": "mail"}, context)

    return SimpleNamespace(answers=answers, vault=vault, server=server, tokens=tokens)


def test_a_token_is_saved_before_use_and_serves_until_just_before_it_expires(account, clock):
    account.answers += [answer(access_token="a", expires_in="3600"), answer(access_token="b")]
    tokens = account.tokens()
    assert tokens.using(lambda token: (token, grants.kept(account.vault).access_token)) == (
        "a",
        "a",
    )
    clock.advance(3500)
    assert tokens.using(str) == "a"
    clock.advance(50)
    assert tokens.using(str) == "b"
    sent = [dict(parse_qsl(request.body.decode())) for request in account.server.requests]
    assert [form["refresh_token"] for form in sent] == ["lasting", "lasting"]


def test_a_refused_token_is_renewed_only_once(account):
    account.answers += [answer(access_token="a"), answer(access_token="b")]
    tried = []

    def refuse(token):
        tried.append(token)
        raise SecretRefused("refused")

    with pytest.raises(SecretRefused):
        account.tokens().using(refuse)
    assert tried == ["a", "b"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (answer(400, error="invalid_grant", error_description="AADSTS70008: lasting"), "has ended"),
        (answer(401, error="invalid_client"), "has ended"),
        (answer(400, error="temporarily_unavailable"), "tried again"),
        (answer(500, error="internal_failure"), "tried again"),
        (answer(429, error="rate_limit_exceeded"), "tried again"),
        (answer(access_token="two\nlines"), "did not answer in OAuth"),
        ((200, {}, b"<html>Hotel \xff Wi-Fi"), "did not answer in OAuth"),
        ((307, {"Location": "/elsewhere"}, b""), "HTTP 307"),
        ("drop", "dropped the connection"),
    ],
)
def test_a_failed_renewal_is_told_for_what_it_is_and_loses_nothing(account, fault, said):
    account.answers += [fault, answer(access_token="a")]
    with pytest.raises(SourceError, match=said) as failure:
        account.tokens().using(str)
    assert "lasting" not in str(failure.value)
    assert account.tokens().using(str) == "a"


def test_a_grant_serves_no_other_client(account):
    with pytest.raises(SourceError, match="not signed in"):
        account.tokens("another").using(str)
    assert account.server.requests == []


@pytest.fixture
def polled(account, monkeypatch):
    """Polls every second. Gives the seconds at which the server was asked, and how it ended."""

    def poll(*answers, **codes):
        now, asked, grant = [0], [], grants.kept(account.vault)
        monkeypatch.setattr(device_flow, "time", SimpleNamespace(monotonic=lambda: now[0]))
        account.answers += [answer(**CODES | {"expires_in": 900} | codes), *answers]

        def redeem(form):
            asked.append(now[0])
            return grants.redeemed(grant, form, 0, 30)

        try:
            flow = device_flow.DeviceFlow(grant, account.server.url, redeem, 30)
            while not (granted := flow.poll()):
                now[0] += 1
        except Denied as denied:
            return asked, str(explained(denied))
        return asked, granted.access_token

    return poll


def test_polling_keeps_the_interval_and_slows_down_for_good(polled):
    pending, slow = answer(400, error="authorization_pending"), answer(400, error="slow_down")
    answers = pending, slow, pending, "drop", answer(access_token="a")
    assert polled(*answers) == ([5, 10, 20, 30, 50], "a")


def test_polling_ends_with_the_code(polled):
    asked, said = polled(answer(400, error="authorization_pending"), interval=7, expires_in=10)
    assert asked == [7] and "not finished in time" in said


@pytest.mark.parametrize(
    ("error", "description", "said"),
    [
        ("access_denied", "", "declined"),
        ("authorization_declined", "", "declined"),
        ("expired_token", "", "not finished in time"),
        ("invalid_client", "AADSTS7000218: The request body must", "public client flows"),
        ("invalid_grant", "AADSTS65001: Not consented", "administrator"),
        ("invalid_request", "AADSTS9002331: Microsoft Account users only", "to consumers"),
        ("access_denied", "AADSTS53003: Blocked by Conditional Access", "rules block"),
        ("\x1b[31m", "", "(unknown_error)"),
    ],
)
def test_polling_stops_at_a_refusal_and_gives_its_remedy(polled, error, description, said):
    asked, told = polled(answer(400, error=error, error_description=description))
    assert asked == [5] and said in told


def test_only_a_secure_page_is_offered_to_the_browser(polled, account):
    with pytest.raises(SourceError, match="not https"):
        polled(verification_uri="file:///tmp/page")
    account.answers.append(answer(authorization_endpoint="file:///tmp/page", token_endpoint=""))
    with pytest.raises(SourceError, match="not https"):
        endpoints_of(OAuthClient(account.server.url, "id", "", "mail"), 30)


@pytest.mark.parametrize(("tenant", "path"), [("", "common"), ("example.org", "example.org")])
def test_microsofts_endpoints_name_the_tenant(tenant, path):
    found = endpoints_of(OAuthClient("microsoft", "id", tenant, "mail"), 30)
    assert found.token_endpoint == f"https://login.microsoftonline.com/{path}/oauth2/v2.0/token"
