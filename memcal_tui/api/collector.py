"""One pass over one live source."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from memcal_tui import secrets
from memcal_tui.api.failures import describe
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes, source_rows
from memcal_tui.archive.ingest.arrivals import IngestTally
from memcal_tui.archive.ingest.save import save
from memcal_tui.clock import DAY
from memcal_tui.config import SourceConfig
from memcal_tui.errors import SourceError
from memcal_tui.flags import message_lookups
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.sources.base import Context, Source
from memcal_tui.sources.registry import source_class
from memcal_tui.store.database import from_json

__all__ = ["IngestTally"]

_SECRET_SETTINGS = {"password", "token", "secret", "recovery_key"}


def keyring_account(source: str) -> str:
    return f"source:{source}"


def vault_of(home: Home, source: str) -> secrets.Vault:
    return secrets.Vault(home.path / secrets.FOLDER / f"source-{quote(source, '')}")


def pass_lock(home: Home, source: str) -> Path:
    """Two passes at once would each move the cursor from where it was."""
    return home.lock_path(f"source-{zlib.crc32(source.encode()):08x}")


def open_source(
    home: Home,
    config: SourceConfig,
    interrupt: threading.Event | None = None,
    secret: str | None = None,
    vault: secrets.Vault | None = None,
) -> Source:
    """`secret` is used in place of the command or the keyring, and `vault` in place of its own."""
    refuse_plain_secrets(config)
    stored = source_rows.named(home.db, config.name)
    cutoff = stored.history_before if stored else None
    context = Context(
        name=config.name,
        clock=home.clock,
        secret=partial(_secret, config, secret),
        history_before=cutoff or home.clock.now() - passes.HISTORY_DAYS * DAY,
        me=home.config.owner.names(),
        relied_on=partial(_relied_on, home, config.name),
        interrupt=interrupt or threading.Event(),
        vault=vault or vault_of(home, config.name),
    )
    return source_class(config.kind)(config.settings, context)


def _relied_on(home: Home, source_name: str) -> list[str]:
    return message_lookups.cited_external_ids(home.db, home.clock.now(), source_name)


def refuse_plain_secrets(config: SourceConfig) -> None:
    if "client_secret" in config.settings:
        raise SourceError(
            f"config.toml must not hold a client_secret. Leave it out of [sources.{config.name}]: "
            "signing in asks for it."
        )
    for name in _SECRET_SETTINGS & config.settings.keys():
        remedy = f"password_command or run 'memcal source secret {config.name}'"
        raise SourceError(
            f"config.toml must not hold a {name}. Leave it out of [sources.{config.name}], and "
            f"set {'recovery_key_command' if name == 'recovery_key' else remedy}."
        )


def _secret(config: SourceConfig, given: str | None) -> str:
    if given is not None:
        return given
    if config.secret_command:
        return secrets.from_command(config.secret_command)
    if stored := secrets.from_keyring(keyring_account(config.name)):
        return stored
    raise SourceError(
        f"The keyring has no secret for this source. Run 'memcal source secret {config.name}'."
    )


class Collector:
    """Keeps a source's connection between passes."""

    def __init__(self, home: Home, config: SourceConfig) -> None:
        self.home, self.config = home, config
        self.interrupt = threading.Event()
        self.stopped = False
        self.waiting = False
        self._source: Source | None = None

    def collect(
        self, on_batch: Callable[[IngestTally, float | None], None] | None = None
    ) -> IngestTally:
        """One pass. A failure is recorded on the source, then raised as a `SourceError`."""
        home, tally = self.home, IngestTally()
        with locked(pass_lock(home, self.config.name)):
            source_id = passes.begin(home, self.config)
            began = home.clock.now()
            try:
                self._source = self._source or open_source(home, self.config, self.interrupt)
                cursor = source_rows.get(home.db, source_id).cursor
                for batch in self._source.collect(from_json(cursor)):
                    if self.stopped:
                        return tally
                    save(home, source_id, batch, tally)
                    after_ingest(home)
                    if on_batch:
                        done, total = batch.progress or (0, 0)
                        on_batch(tally, done / total if total else None)
                after_ingest(home)
            except Exception as error:
                self.close()
                cause = describe(error, home.path)
                if not self.stopped:
                    passes.failed(home, source_id, cause, getattr(error, "retry_after", None))
                raise SourceError(cause) from error
            if not self.stopped:
                passes.succeeded(home, source_id, began)
        return tally

    def wait(self, seconds: float) -> bool:
        """Whether the source has pushed news. After a failure, only time can make it due."""
        self.waiting = True
        try:
            if self._source:
                return self._source.wait(seconds)
            self.interrupt.wait(seconds)
            return False
        finally:
            self.waiting = False

    def close(self) -> None:
        if source := self._source:
            self._source = None
            # A connection that is already broken has nothing more to say.
            with suppress(Exception):
                source.close()
