"""The interface that every live source implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from threading import Event
from typing import Any, ClassVar, TypeVar

import msgspec

from memcal_tui.clock import Clock
from memcal_tui.errors import SourceError
from memcal_tui.secrets import Vault
from memcal_tui.sources.records import Batch, Cursor

Settings = TypeVar("Settings")


class Context(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    clock: Clock
    secret: Callable[[], str]
    """The source's one secret, from its command or the keyring. Never store or log it."""
    history_before: float
    """In a first collection, what is older than this is history and can come last."""
    me: frozenset[str] = frozenset()
    """The owner's names and addresses, casefolded."""
    interrupt: Event = msgspec.field(default_factory=Event)
    """Set when the engine wants `wait` to return: to refresh, reconfigure or quit."""
    relied_on: Callable[[], list[str]] = list
    """The ids of this source's messages that current events cite, to watch however old they are."""
    timeout: float = 30.0
    """Seconds to wait on a silent server."""
    vault: Vault = msgspec.field(default_factory=Vault)
    """For secrets that the source is given and must keep, such as a refresh token."""


class Source(ABC):
    """Reads one account, and never changes it. One thread uses an instance."""

    secret_name: ClassVar[str | None] = None
    """`password`, `token` or `url`. The setting `<secret_name>_command` can supply it."""
    oauth_scopes: ClassVar[Mapping[str, str]] = {}
    """By provider, the least that it must ask for. The setting `oauth` chooses the provider."""

    def __init__(self, settings: Mapping[str, Any], context: Context) -> None:
        """Check the settings. Nothing is opened until `collect` or `check`."""
        self.context = context

    @classmethod
    def secret_name_for(cls, settings: Mapping[str, Any]) -> str | None:
        """For a source whose settings choose between kinds of secret."""
        return cls.secret_name

    @abstractmethod
    def collect(self, cursor: Cursor) -> Iterator[Batch]:
        """One pass over all that is new since `cursor`, which is empty at first.

        Ending normally says that the pass was complete. Any failure raises `SourceError`.
        """

    @abstractmethod
    def check(self) -> str:
        """Sign in, download no content, and say in one line what would be read."""

    def wait(self, seconds: float) -> bool:
        """Between passes: True as soon as there may be news, False after `seconds` without.

        It is called again and again until the next pass is due. It returns within a second of
        `context.interrupt`. A lost connection is news, not an error: the next pass tells.
        """
        self.context.interrupt.wait(seconds)
        return False

    def sign_out(self) -> None:  # noqa: B027
        """The source is being removed: end any sign-in that it keeps in its vault."""

    def close(self) -> None:  # noqa: B027
        """Drop any connection. A later `collect` opens another."""


def read_settings(settings: Mapping[str, Any], shape: type[Settings], name: str) -> Settings:
    """A source's table in `config.toml`, without `kind`, `paused` and its secret's command."""
    try:
        return msgspec.convert(settings, shape)
    except msgspec.ValidationError as error:
        raise SourceError(f"{error}. Fix [sources.{name}] in config.toml.") from error
