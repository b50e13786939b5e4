"""Signing in with a browser or a device code, in a plain terminal."""

import select
import sys
import time
from contextlib import closing

import typer

from memcal_tui.api.owner import browser, signing_in, source_admin
from memcal_tui.api.owner.signing_in import SignIn
from memcal_tui.cli.output import say
from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.sources.oauth.oauth_providers import SetupStep


def sign_in(
    home: Home, config: SourceConfig, device: bool | None, *, new_client: bool = False
) -> SignIn:
    """Asks for what is missing, waits for the owner, and tests the source. It saves nothing."""
    provider = signing_in.provider_of(config)
    if not config.settings.get("client_id") or (new_client and sys.stdin.isatty()):
        config = source_admin.with_changes(config, _ask_client(home, config))
        new_client |= not provider.endpoints
    secret = ""
    if provider.needs_secret and (new_client or not signing_in.kept_client_secret(home, config)):
        secret = _ask_client_secret("Client secret")
    elif new_client and not provider.endpoints:
        secret = _ask_client_secret("Client secret, if it has one")
    with closing(SignIn(home, config, secret, device)) as attempt:
        _show(attempt)
        _wait(attempt)
    say(("✓ ", "green"), attempt.check())
    return attempt


def _ask_client(home: Home, config: SourceConfig) -> dict[str, str]:
    provider, asking = signing_in.provider_of(config), sys.stdin.isatty()
    other, known = signing_in.client_in_use(home, config) or ("", {})
    offered = known and not config.settings.get("client_id")
    if offered and (not asking or typer.confirm(f"Use the same client as {other}?", True)):
        _list_steps(signing_in.setup_steps(config, has_client=True), "That client also needs:")
        return known
    heading = f"You need a client id of your own from {provider.label}. To get one:"
    _list_steps(signing_in.setup_steps(config), heading)
    if not asking:
        raise Refusal("Give the client id as a setting, client_id=ID, or run this in a terminal.")
    say("")
    answers = {"client_id": typer.prompt("Client id", config.settings.get("client_id")).strip()}
    if provider.has_tenants:
        tenant = config.settings.get("tenant", "")
        prompt = "Tenant, if the app is for one organisation"
        answers["tenant"] = typer.prompt(prompt, tenant, show_default=bool(tenant)).strip()
    return answers


def _list_steps(steps: list[SetupStep], heading: str) -> None:
    if steps:
        say(f"\n{heading}")
    for number, step in enumerate(steps, 1):
        say((f"{number}. {step.title}. ", "bold"), step.text)
        if step.link:
            say("   ", (step.link, "cyan"))


def _ask_client_secret(prompt: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(prompt, "", hide_input=True, show_default=False))
    say("Reading the client secret from stdin.")
    return sys.stdin.readline()


def _show(attempt: SignIn) -> None:
    if attempt.user_code:
        say("On any device, open ", (attempt.link, "cyan"))
        say("and enter the code ", (attempt.user_code, "bold"))
    else:
        say(f"Sign in to {attempt.provider.label} at this link:\n")
        say((attempt.link, "cyan"))
        say(
            "\nA browser on another machine ends on a page that does not load. "
            "Paste that page's address here."
        )
        if browser.has_browser():
            browser.open_link(attempt.link)
    say(("Waiting. Ctrl+C gives up.", "dim"))


def _wait(attempt: SignIn) -> None:
    reading = not attempt.user_code
    while not attempt.poll():
        if not reading:
            time.sleep(signing_in.POLL_SECONDS)
        elif select.select([sys.stdin], [], [], signing_in.POLL_SECONDS)[0]:
            line = sys.stdin.readline()
            reading = bool(line)
            try:
                if line.strip():
                    attempt.paste(line)
            except Refusal as refusal:
                say(("✗ ", "red"), str(refusal))
