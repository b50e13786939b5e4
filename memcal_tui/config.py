"""Reads `config.toml`. Each feature declares the shape of its own table."""

import os
import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from memcal_tui.clock import MINUTE
from memcal_tui.errors import MemcalError
from memcal_tui.locks import locked

Shape = TypeVar("Shape")
SECRET_COMMANDS = ("password_command", "token_command", "url_command")


class Owner(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    aliases: list[str] = []
    """The owner's own names, addresses and numbers."""

    def names(self, *more: str) -> frozenset[str]:
        return frozenset(name.casefold() for name in (*self.aliases, *more))


class _SourceBasics(msgspec.Struct):
    kind: str
    paused: bool = False
    password_command: str | None = None
    token_command: str | None = None
    url_command: str | None = None


class SourceConfig(msgspec.Struct, frozen=True):
    name: str
    kind: str
    paused: bool
    secret_command: str | None
    settings: dict[str, Any]

    @property
    def oauth(self) -> str:
        """The provider that it signs in with, in place of a secret. Otherwise empty."""
        return str(self.settings.get("oauth", ""))


class Config:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._tables = tomllib.loads(path.read_text("utf-8-sig"))
        except FileNotFoundError:
            self._tables = {}
        except (OSError, ValueError) as error:
            raise self._damaged(error) from error
        sources = self._convert("sources", self._tables.get("sources", {}), dict[str, Any])
        self.sources = {name: self._source(name, table) for name, table in sources.items()}
        self.owner = self.section("owner", Owner)

    def has(self, name: str) -> bool:
        return name in self._tables

    def section(self, name: str, shape: type[Shape]) -> Shape:
        """One table, checked. An absent table gives the shape's defaults."""
        return self._convert(name, self._tables.get(name, {}), shape)

    def _source(self, name: str, table: Any) -> SourceConfig:
        basics = self._convert(f"sources.{name}", table, _SourceBasics)
        commands = (table[key] for key in SECRET_COMMANDS if key in table)
        settings = {key: table[key] for key in table if key not in basics.__struct_fields__}
        return SourceConfig(name, basics.kind, basics.paused, next(commands, None), settings)

    def _convert(self, name: str, table: Any, shape: type[Shape]) -> Shape:
        try:
            return msgspec.convert(table, shape)
        except msgspec.ValidationError as error:
            raise self._damaged(f"in [{name}], {error}") from error

    def _damaged(self, cause: object) -> MemcalError:
        return MemcalError(f"{self.path} cannot be used: {cause}. Fix it, or move it aside.")


@contextmanager
def editing(path: Path) -> Iterator[MutableMapping[str, Any]]:
    """Change the file in one step, keeping the owner's comments and layout."""
    import tomlkit

    with locked(path.parent / "locks" / "config"):
        Config(path)
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
        yield document
        target = path.resolve()
        draft = target.with_suffix(".draft")
        draft.touch(0o600)
        draft.write_text(tomlkit.dumps(document), "utf-8")
        draft.replace(target)


def collect_interval() -> float:
    """Seconds between passes over a source."""
    setting = os.environ.get("MEMCAL_COLLECT_INTERVAL_MINUTES") or "5"
    try:
        if 0 < float(setting) < float("inf"):
            return float(setting) * MINUTE
    except ValueError:
        pass
    raise MemcalError(f"MEMCAL_COLLECT_INTERVAL_MINUTES is '{setting}'. Use a number above 0.")
