import asyncio
import re
from types import SimpleNamespace
from typing import ClassVar

import pytest
from textual import events

from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import source_admin
from memcal_tui.errors import SourceError
from memcal_tui.sources import registry
from memcal_tui.sources.base import Source, read_settings
from memcal_tui.sources.oauth.access_tokens import AccessTokens
from memcal_tui.sources.oauth.oauth_client import OAuthSettings
from memcal_tui.sources.presets import preset
from tests.support.driving import using
from tests.support.imap import USER
from tests.support.oidc import CLIENT_SECRET

pytestmark = pytest.mark.usefixtures("providers_here")


async def fill(owner, *values):
    for value in values:
        await owner.type(value)
        await owner.press("tab")
    await owner.press("enter")


async def copied_link(owner):
    await owner.until("Waiting for you")
    await owner.press("c")
    drawn = (part for strip in owner.app.screen._compositor.render_strips() for part in strip)
    assert {part.style.link for part in drawn if part.style} == {None, owner.app.clipboard}
    return owner.app.clipboard


@pytest.fixture
def gmail(life, sign_in):
    config = preset("gmail-oauth").config("mail", {"user": USER, "client_id": "desktop"}, None)
    sign_in(life.home, config, CLIENT_SECRET).add(30)
    return config


async def test_a_new_owner_is_walked_from_no_client_id_to_a_working_source(life, issuer):
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("7", "a")
        await owner.type("gmail (sign")
        await owner.press("enter", "enter")
        assert "Step 1 of 4: Make a project" in owner.screen
        await owner.press("c", "enter", "escape")
        assert owner.app.clipboard.endswith("/projectcreate") and "Step 1 of" in owner.screen
        await owner.press(*["enter"] * 4)
        await fill(owner, USER, "desktop", "mistyped")
        await asyncio.to_thread(issuer.approve, await copied_link(owner))
        await owner.until("client id or its secret")
        await owner.press("shift+tab")
        await fill(owner, CLIENT_SECRET)

        address = issuer.approve(await copied_link(owner), come_back=False)
        await owner.press("p")
        await fill(owner, "nonsense")
        assert "not where the browser ended" in owner.screen
        await owner.press("ctrl+shift+a")
        await fill(owner, address)
        await owner.until(f"Signed in as {USER}")
        await owner.press("enter")
        await owner.until("There is no keyring")
        await owner.press("escape")
        assert "Added gmail-oauth" in owner.screen
    assert "Signed in" in source_admin.check(life.home, life.home.config.sources["gmail-oauth"])
    assert CLIENT_SECRET not in life.home.config_path.read_text()


async def test_a_code_is_shown_where_there_is_no_browser_and_leaving_saves_nothing(life, issuer):
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("7", "a")
        await owner.type("outlook mail")
        await owner.press("enter", "down", "enter")
        await fill(owner, USER, "public")
        await owner.until("enter the code")
        await owner.press("d")
        await owner.until("Sign in at this link")
        await owner.press("escape")
        assert "Client id" in owner.screen and not life.home.config.sources
        await owner.press("enter")
        link = await copied_link(owner)
        issuer.approve(link, re.search(r"[A-Z]{4}-[A-Z]{4}", owner.screen)[0])
        await owner.until(f"Signed in as {USER}")
        await owner.press("enter")
        await owner.until(lambda: "outlook" in life.home.config.sources)


async def test_one_key_signs_in_again_when_the_grant_has_ended(life, issuer, gmail):
    issuer.control(drop="grants")
    issuer.control(drop="access")
    with pytest.raises(SourceError):
        Collector(life.home, gmail).collect()
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("7")
        assert "The sign-in has ended" in owner.screen and "s signs it in again" in owner.screen
        await owner.press("s")
        issuer.approve(await copied_link(owner), decline=True)
        await owner.until("was declined")
        await owner.press("enter")
        address = issuer.approve(await copied_link(owner), come_back=False)
        owner.app.post_message(events.Paste(address))
        await owner.until("There is no keyring")
        await owner.press("escape")
        assert "Signed mail in" in owner.screen
    assert "Signed in" in source_admin.check(life.home, gmail)


async def test_a_second_source_is_offered_the_client_of_the_first(life, issuer, gmail):
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("7", "a")
        await owner.type("google calendar (sign")
        await owner.press("enter", "enter")
        assert "Step 1 of 2: Turn on the CalDAV API" in owner.screen
        await owner.press("escape", "escape", "a")
        await owner.type("gmail (sign")
        await owner.press("enter")
        assert "Use the same client as mail" in owner.screen
        await owner.press("enter")
        await fill(owner, USER)
        issuer.approve(await copied_link(owner))
        await owner.until(f"Signed in as {USER}")


async def test_a_new_client_in_the_settings_is_saved_only_once_it_has_signed_in(
    life, issuer, gmail
):
    async with using(life.home) as owner:
        await owner.press("7", "e")
        owner.app.screen.inputs["another setting"].value = "scope=email"
        await owner.press("enter")
        link = await copied_link(owner)
        assert "scope" not in life.home.config.sources["mail"].settings
        issuer.approve(link)
        await owner.until("There is no keyring")
    assert "Signed in" in source_admin.check(life.home, life.home.config.sources["mail"])


async def test_a_plug_in_that_declares_scopes_gets_the_same_screens(life, issuer, monkeypatch):
    class Notes(Source):
        oauth_scopes: ClassVar = {"microsoft": "email"}

        def __init__(self, settings, context):
            given = read_settings(settings, OAuthSettings, context.name)
            self.tokens = AccessTokens(given, self.oauth_scopes, context)

        def check(self):
            return f"Notes of {self.tokens.using(issuer.owner_of)}"

        def collect(self, cursor):
            yield from ()

    class Installed(list):
        names = ("notes",)

    installed = Installed([SimpleNamespace(load=lambda: Notes)])
    monkeypatch.setattr(registry, "entry_points", lambda **_: installed)
    async with using(life.home) as owner:
        await owner.press("7", "a")
        await owner.type("plug-in")
        await owner.press("enter", "down", "enter")
        await fill(owner, "public")
        link = await copied_link(owner)
        issuer.approve(link, re.search(r"[A-Z]{4}-[A-Z]{4}", owner.screen)[0])
        await owner.until(f"Notes of {USER}")
        await owner.press("enter")
        await owner.until(lambda: "notes" in life.home.config.sources)
