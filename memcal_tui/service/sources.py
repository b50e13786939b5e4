"""Adds, tests, pauses and removes sources. A running engine follows the config by itself."""

import re
from contextlib import closing
from typing import Any

from memcal_tui import secrets
from memcal_tui.clock import DAY
from memcal_tui.config import SourceConfig, editing
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.ingest import passes
from memcal_tui.service.collect import keyring_account, open_source
from memcal_tui.sources.registry import source_class
from memcal_tui.text import one_line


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
    table: dict[str, Any] = {"kind": config.kind, **config.settings}
    if config.secret_command:
        secret_name = source_class(config.kind).secret_name or "password"
        table[f"{secret_name}_command"] = config.secret_command
    elif secret is not None:
        secrets.to_keyring(keyring_account(config.name), secret)
    if review_days is not None:
        review_from(home, config.name, home.clock.now() - review_days * DAY, "live")
    with editing(home.config_path) as document:
        if "sources" not in document:
            document["sources"] = {config.name: table}
        else:
            document["sources"][config.name] = table


def set_secret(home: Home, name: str, secret: str) -> None:
    if configured(home, name).secret_command:
        raise Refusal(f"{name} gets its secret from a command. Change that in config.toml.")
    secrets.to_keyring(keyring_account(name), secret)
    passes.make_due(home, name)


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
    with home.db.writing():
        # Another account may be given this name, and must not inherit this one's place.
        home.db.run(
            """UPDATE sources SET cursor = '{}', checked_through = NULL, error = NULL, due_at = 0,
            failures = 0, progress = NULL, gaps = '[]', first_done = 0 WHERE name = ?""",
            [name],
        )
    if not config.secret_command:
        secrets.forget(keyring_account(name))


def review_from(home: Home, name: str, instant: float, origin: str | None = None) -> int:
    """Move a source's history cut-off. Returns how many messages crossed it."""
    number = home.db.value("SELECT id FROM sources WHERE name = ? AND origin != 'own'", [name])
    if number is None:
        number = passes.source_id(home, name if origin else configured(home, name).name, "live")
    return passes.move_cutoff(home, number, instant)
