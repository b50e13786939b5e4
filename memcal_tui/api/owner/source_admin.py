"""Adds, changes, tests, pauses and removes sources. A running engine follows the config."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from memcal_tui import secrets
from memcal_tui.api.collector import keyring_account, open_source, vault_of
from memcal_tui.archive import passes, source_rows
from memcal_tui.clock import DAY
from memcal_tui.config import SECRET_COMMANDS, SourceConfig, editing
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.sources.registry import source_class
from memcal_tui.text import one_line

STARTS_OVER = "It is read again from the start, and plans that may have missed news will say so."


def configured(home: Home, name: str) -> SourceConfig:
    sources = home.config.sources
    if name not in sources:
        known = (
            f"The sources are: {', '.join(sources)}."
            if sources
            else "Add one with 'memcal source add'."
        )
        raise Refusal(f"There is no source '{one_line(name, 40)}'. {known}")
    return sources[name]


def check(home: Home, config: SourceConfig, secret: str | None = None) -> str:
    """A live test of the connection. It stores nothing, and raises the cause of a failure."""
    with closing(open_source(home, config, secret=secret)) as source:
        return one_line(source.check(), 400)


def check_name(home: Home, name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,39}", name) or name in ("all", *passes.OWN_SOURCES):
        raise Refusal(
            "Name the source with letters, digits and dashes, but not all, turns or owner."
        )
    if name in home.config.sources:
        raise Refusal(f"There is a source '{name}' already. Choose another name, or remove it.")


def add(
    home: Home, config: SourceConfig, secret: str | None = None, review_days: float | None = None
) -> None:
    """`secret` goes to the keyring. What is older than `review_days` (30) becomes history."""
    check_name(home, config.name)
    open_source(home, config, secret=secret).close()
    table = _table(config)
    if secret is not None and not config.secret_command:
        secrets.to_keyring(keyring_account(config.name), secret)
    if review_days is not None:
        review_from(home, config.name, home.clock.now() - review_days * DAY, "live")
    with editing(home.config_path) as document:
        if "sources" not in document:
            document["sources"] = {config.name: table}
        else:
            document["sources"][config.name] = table


def read_setting(key: str, typed: str) -> Any:
    """A typed value as it is stored. A path is made absolute: the engine may run anywhere."""
    if key in ("path", "certificate", "key_export") and typed and not typed.startswith("~"):
        return str(Path(typed).absolute())
    if key == "port" or typed.startswith("["):
        with suppress(ValueError):
            return tomllib.loads(f"value = {typed}")["value"]
    return typed


def setting_text(value: Any) -> str:
    """The reverse of `read_setting`."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def with_changes(
    config: SourceConfig, settings: Mapping[str, Any], secret_command: str | None = None
) -> SourceConfig:
    """A setting given as empty goes back to its default. So does an empty `secret_command`."""
    if fixed := sorted(settings.keys() & {"kind", "paused", *SECRET_COMMANDS}):
        raise Refusal(
            f"'{fixed[0]}' cannot be set this way. Use 'memcal source pause', --secret-command, "
            "or add a new source."
        )
    merged = {key: value for key, value in {**config.settings, **settings}.items() if value != ""}
    command = config.secret_command if secret_command is None else secret_command or None
    return replace(config, settings=merged, secret_command=command)


def change(
    home: Home, config: SourceConfig, secret: str | None = None, *, signed_in: bool = False
) -> bool:
    """Save a source's new settings. Says whether it starts over, as it may be another account."""
    before = configured(home, config.name)
    open_source(home, config, secret=secret).close()
    if secret is not None and not config.secret_command:
        secrets.to_keyring(keyring_account(config.name), secret)
    with editing(home.config_path) as document:
        table = document["sources"][config.name]
        old, new = _table(before), _table(config)
        for key in (old.keys() | SECRET_COMMANDS) - new.keys():
            table.pop(key, None)
        table.update({key: value for key, value in new.items() if table.get(key) != value})
    if before.oauth and not config.oauth:
        vault_of(home, config.name).clear()
    starts_over = passes.account_of(config) != passes.account_of(before) or (
        (signed_in or secret is not None) and passes.secret_names_account(config)
    )
    if starts_over:
        passes.start_over(home, config.name)
    passes.make_due(home, config.name)
    return starts_over


def check_has_secret(config: SourceConfig) -> None:
    """One that the owner can replace."""
    name = config.name
    if config.oauth:
        raise Refusal(f"{name} has no secret: it signs in. Run 'memcal source login {name}'.")
    if config.secret_command:
        raise Refusal(
            f"{name} gets its secret from a command. "
            f"Change that with 'memcal source set {name} --secret-command'."
        )


def set_secret(home: Home, name: str, secret: str) -> None:
    config = configured(home, name)
    check_has_secret(config)
    secrets.to_keyring(keyring_account(name), secret)
    if passes.secret_names_account(config):
        passes.start_over(home, name)
    passes.make_due(home, name)


def _table(config: SourceConfig) -> dict[str, Any]:
    table: dict[str, Any] = {"kind": config.kind, **config.settings}
    if config.secret_command:
        secret_name = source_class(config.kind).secret_name_for(config.settings) or "password"
        table[f"{secret_name}_command"] = config.secret_command
    return table


def pause(home: Home, name: str, *, paused: bool) -> None:
    configured(home, name)
    with editing(home.config_path) as document:
        if paused:
            document["sources"][name]["paused"] = True
        else:
            document["sources"][name].pop("paused", None)


def remove(home: Home, name: str) -> None:
    """Its messages stay in the archive until they are purged."""
    config = configured(home, name)
    with editing(home.config_path) as document:
        del document["sources"][name]
    passes.start_over(home, name)
    if (vault := vault_of(home, name)).exists():
        # A server that cannot be reached must not keep the source from being removed.
        with suppress(MemcalError), closing(open_source(home, config)) as source:
            source.sign_out()
        vault.clear()
    if not config.secret_command:
        secrets.forget(keyring_account(name))


def problems(home: Home, name: str) -> list[str]:
    """What was set aside as unreadable, oldest first."""
    return source_rows.set_aside_problems(home.db, name)


def set_untraced(home: Home, name: str, count: int) -> None:
    """With 0, the owner has reviewed what was set aside, and the brief stops naming it."""
    with home.db.writing():
        if not source_rows.set_untraced(home.db, name, count):
            configured(home, name)


def review_from(home: Home, name: str, instant: float, origin: str | None = None) -> int:
    """Move a source's history cut-off. Returns how many messages crossed it."""
    stored = None if origin else source_rows.named(home.db, name)
    if stored and stored.origin != "own":
        return passes.move_cutoff(home, stored.id, instant)
    source_id = passes.source_id(home, name if origin else configured(home, name).name, "live")
    return passes.move_cutoff(home, source_id, instant)
