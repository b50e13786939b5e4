"""The questions of `memcal source add` and `memcal source set`."""

import sys
from typing import Any

import typer

from memcal_tui import secrets
from memcal_tui.api.owner import signing_in, source_admin
from memcal_tui.cli.output import columns, say
from memcal_tui.cli.sign_in_questions import sign_in
from memcal_tui.config import SourceConfig
from memcal_tui.engine.supervisor import is_running
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.sources import presets
from memcal_tui.text import one_line


def list_providers() -> None:
    columns(((preset.name, "bold"), preset.sign_in) for preset in presets.PRESETS.values())


def add(
    home: Home,
    provider: str,
    name: str | None,
    settings: list[str],
    command: str | None,
    review_days: int,
    *,
    test: bool,
    device: bool | None,
) -> None:
    preset, asking = presets.preset(provider), sys.stdin.isatty()
    name = name or preset.name
    source_admin.check_name(home, name)
    answers = dict(map(_setting, settings))
    say((f"{preset.label}. ", "bold"), preset.sign_in)
    for key, prompt in preset.asks.items():
        if key not in answers and asking:
            typed = typer.prompt(prompt, "" if key in preset.optional else None, show_default=False)
            answers[key] = source_admin.read_setting(key, typed.strip())
    config, secret = preset.config(name, answers, command), None
    if config.oauth and test:
        sign_in(home, config, device).add(review_days)
    else:
        if preset.secret and not (command or config.oauth or _link_given(config)):
            if asking and not _has_keyring():
                command = typer.prompt(f"Command that prints the {preset.secret.lower()}")
                config = preset.config(name, answers, command)
            else:
                _require_keyring()
                secret = ask_secret(preset.secret)
        if test:
            say(("✓ ", "green"), source_admin.check(home, config, secret))
        source_admin.add(home, config, secret, review_days)
    then = "It is being collected now." if is_running(home) else "Run 'memcal' to start collecting."
    if config.oauth and not test:
        then = f"Sign in with 'memcal source login {name}'."
    say(f"Added {name}. {then}")


def _link_given(config: SourceConfig) -> bool:
    return config.kind == "ics" and "url" in config.settings


def log_in(home: Home, name: str, device: bool | None, *, new_client: bool) -> None:
    config = source_admin.configured(home, name)
    starts_over = sign_in(home, config, device, new_client=new_client).save()
    say(f"Signed {name} in. {_what_follows(starts_over)}")


def _what_follows(starts_over: bool) -> str:
    return source_admin.STARTS_OVER if starts_over else "It goes on where it was."


def list_settings(home: Home, name: str) -> None:
    config = source_admin.configured(home, name)
    settings = {"kind": config.kind, **config.settings}
    columns(((key, "bold"), source_admin.setting_text(value)) for key, value in settings.items())


def change(
    home: Home, name: str, settings: list[str], command: str | None, *, new_secret: bool, test: bool
) -> None:
    if new_secret and command:
        raise Refusal("Give either --secret or --secret-command.")
    before = source_admin.configured(home, name)
    config = source_admin.with_changes(
        before, dict(map(_setting, settings)), "" if new_secret else command
    )
    if config.oauth and (new_secret or command):
        raise Refusal(f"{name} signs in with a browser. To use a secret instead, also give oauth=")
    if test and signing_in.needs_new_grant(before, config):
        starts_over = sign_in(home, config, None).save()
    else:
        secret = ask_secret("Password, token or link") if new_secret else None
        if test:
            say(("✓ ", "green"), source_admin.check(home, config, secret))
        starts_over = source_admin.change(home, config, secret)
    say(f"Changed {name}. {_what_follows(starts_over)}")


def ask_secret(prompt: str) -> str:
    """From the terminal without echo, or else from stdin: never from the command line."""
    secret = typer.prompt(prompt, hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not secret.strip():
        raise Refusal(f"No {prompt.lower()} came on stdin. Pipe it in, or pass --secret-command.")
    return str(secret).strip("\r\n")


def _require_keyring() -> None:
    try:
        secrets.from_keyring("probe")
    except secrets.NoKeyring as error:
        raise Refusal(f"{error} Pass it as --secret-command.") from error


def _has_keyring() -> bool:
    try:
        secrets.from_keyring("probe")
    except secrets.NoKeyring as error:
        say(str(error))
        return False
    return True


def _setting(given: str) -> tuple[str, Any]:
    key, equals, value = given.partition("=")
    if not equals:
        raise Refusal(f"Write a setting as KEY=VALUE, not '{one_line(key, 30)}'.")
    return key, source_admin.read_setting(key, value)
