"""What is asked of Google and Microsoft, with oidc-provider answering in their place."""

import base64
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import httpx
import keyring
import pytest

from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import publishing, signing_in, source_admin
from memcal_tui.api.owner.signing_in import SignIn
from memcal_tui.errors import Refusal, SourceError
from memcal_tui.sources.presets import preset
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.graph import microsoft_graph
from tests.support.imap import USER
from tests.support.oidc import CLIENT_SECRET

pytestmark = pytest.mark.usefixtures("providers_here")


def config_of(provider, client_id, **settings):
    return preset(provider).config(
        provider, {"user": USER, "client_id": client_id} | settings, None
    )


def asked_in(link):
    return dict(parse_qsl(urlsplit(link).query))


def test_google_is_asked_for_offline_access_and_given_the_client_secret(life, issuer, sign_in):
    config = config_of("gmail-oauth", "desktop")
    with pytest.raises(Refusal, match="client's secret"):
        SignIn(life.home, config)
    with pytest.raises(Refusal, match="no device code"):
        SignIn(life.home, config, CLIENT_SECRET, device=True)
    with pytest.raises(SourceError, match="client id or its secret"):
        sign_in(life.home, config, "mistyped")
    attempt = sign_in(life.home, config, CLIENT_SECRET, device=None)
    asked = asked_in(attempt.link)
    assert (asked["scope"], asked["access_type"]) == ("https://mail.google.com/", "offline")
    assert (asked["login_hint"], asked["code_challenge_method"]) == (USER, "S256")
    assert asked["redirect_uri"].startswith("http://127.0.0.1:") and "Signed in" in attempt.check()
    with pytest.raises(httpx.ConnectError):
        httpx.get(asked["redirect_uri"], trust_env=False)


@pytest.mark.parametrize("device", [False, True])
def test_microsoft_is_told_the_scope_with_every_request(life, issuer, sign_in, device):
    attempt = sign_in(life.home, config_of("outlook", "public"), device=device)
    issuer.control(drop="access")
    assert "Signed in" in attempt.check()
    assert {request["scope"] for request in issuer.requests("")} == {
        "https://outlook.office.com/IMAP.AccessAsUser.All offline_access"
    }
    assert device or asked_in(attempt.link)["redirect_uri"].startswith("http://localhost:")
    # The test itself has rotated the token, and the newest must be the one that is kept.
    attempt.add(30)
    issuer.control(drop="access")
    assert "Signed in" in source_admin.check(life.home, life.home.config.sources["outlook"])


def test_a_keyring_holds_the_grant_until_the_source_is_removed(life, issuer, sign_in, monkeypatch):
    held = {}
    monkeypatch.setattr(keyring, "get_password", lambda _, name: held.get(name))
    monkeypatch.setattr(keyring, "set_password", lambda _, name, text: held.update({name: text}))
    monkeypatch.setattr(keyring, "delete_password", lambda _, name: held.pop(name, None))
    config = config_of("gmail-oauth", "desktop")
    attempt = sign_in(life.home, config, CLIENT_SECRET)
    attempt.add(30)
    issuer.control(drop="access")
    assert "Signed in" in source_admin.check(life.home, config) and attempt.notice() == ""
    (entry,) = held.values()
    assert issuer.control()["tokens"][-1] in entry and not list(life.home.path.rglob("*.secret"))
    source_admin.remove(life.home, config.name)
    assert held == {}


def test_a_stray_visit_to_the_port_does_not_end_the_wait(life, issuer):
    with closing(SignIn(life.home, config_of("outlook", "public"), device=False)) as attempt:
        port = asked_in(attempt.link)["redirect_uri"]
        for path in ("/favicon.ico", "/?code=old&state=%C3%A9", "/?error=access_denied"):
            assert httpx.get(port + path, trust_env=False).status_code == 400
        assert not attempt.poll()
        issuer.approve(attempt.link)
        assert attempt.poll()


@pytest.fixture
def calendar(web, issuer):
    """Radicale, behind a door that takes only the issuer's live tokens."""
    with caldav_server() as first:
        account = first.another_user(USER)
        basic = base64.b64encode(f"{account.user}:{account.password}".encode()).decode()

        def reply(request):
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            if scheme != "Bearer" or not issuer.owner_of(token):
                return 401, {"WWW-Authenticate": "Bearer"}, b""
            if account.forbidden:
                return 403, {}, b""
            headers = {"Authorization": f"Basic {basic}", "Depth": request.headers["Depth"] or "0"}
            got = account.http.request(
                request.command,
                account.url + request.path[1:],
                content=request.body,
                headers=headers,
            )
            if request.command == "REPORT" and account.expiring:
                issuer.control(drop="access")
            return got.status_code, {"Content-Type": "text/xml"}, got.content

        account.door, account.forbidden, account.expiring = web(reply), False, False
        yield account


def test_google_calendar_is_read_with_a_token_that_may_expire_in_a_pass(
    life, issuer, sign_in, calendar
):
    home = life.home
    sign_in(home, config_of("gmail-oauth", "desktop"), CLIENT_SECRET).add(30)
    config = config_of("google-calendar-oauth", "desktop", url=calendar.door.url + "{user}/")
    assert signing_in.client_in_use(home, config)[1]["client_id"] == "desktop"
    attempt = sign_in(home, config)
    assert asked_in(attempt.link)["scope"] == "https://www.googleapis.com/auth/calendar.readonly"
    calendar.forbidden = True
    with pytest.raises(SourceError, match="CalDAV API is on"):
        attempt.check()
    calendar.forbidden = False
    assert attempt.check() == "Would read 1 calendar: home."
    attempt.add(30)
    assert publishing.caldav_sources(home) == {}

    calendar.put(vcalendar(vevent("poker")))
    calendar.expiring = True
    with closing(Collector(home, config)) as collector:
        collector.collect()
        assert "Poker" in life.brief() and "may lag" not in life.brief()
        assert len(issuer.requests("refresh_token")) == 1
        calendar.expire_tokens()
        calendar.put(vcalendar(vevent("chess", title="Chess")))
        collector.collect()
        assert "Chess" in life.brief()
        issuer.control(drop="grants")
        with pytest.raises(SourceError, match="sign-in has ended"):
            collector.collect()
    assert f"'memcal source login {config.name}'" in life.brief()


def test_a_calendars_token_does_not_follow_discovery_to_another_host(life, sign_in, web):
    other = web(lambda _: (404, {}, b""))
    found = (
        '<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><response>'
        "<href>/user</href><propstat><prop>"
        "<current-user-principal><href>/user</href></current-user-principal>"
        f"<C:calendar-home-set><href>{other.url}home/</href></C:calendar-home-set>"
        "</prop><status>HTTP/1.1 200 OK</status></propstat></response></multistatus>"
    )
    first = web(lambda _: (207, {"Content-Type": "text/xml"}, found.encode()))
    config = config_of("google-calendar-oauth", "desktop", url=f"{first.url}user")
    with pytest.raises(SourceError, match="another host"):
        sign_in(life.home, config, CLIENT_SECRET).check()
    assert other.requests == []


def test_outlooks_calendar_starts_over_at_a_sign_in_as_no_setting_names_its_account(
    life, issuer, sign_in
):
    with microsoft_graph() as graph:
        graph.add("Poker", "2027-03-06T20:00")
        settings = {"client_id": "public", "url": graph.settings["url"]}
        config = preset("outlook-calendar-oauth").config("work", settings, None)
        attempt = sign_in(life.home, config, device=True)
        graph.token = issuer.control()["tokens"][0]
        assert attempt.check().startswith("Would read 1 calendar")
        attempt.add(30)
        with closing(Collector(life.home, config)) as collector:
            collector.collect()
            assert sign_in(life.home, config).save()
            graph.token = issuer.control()["tokens"][-2]
            collector.collect()
    assert life.brief().count("Poker") == 1 and "may have changed" not in life.brief()
    assert issuer.requests("refresh_token") == []
