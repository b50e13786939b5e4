"""The `[model]` and `[dream]` tables. Only the config file can choose a model."""

from datetime import time
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec

from memcal_tui.config import Config
from memcal_tui.dream.llm.providers import PROVIDERS, ModelProvider
from memcal_tui.errors import SourceError
from memcal_tui.sources.http import require_tls

_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn", ".api.cognitive.microsoft.com")
_REASONING_TOKENS = 24_000


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    provider: str
    name: str = ""
    base_url: str | None = None
    key_command: str | None = None
    context_tokens: Annotated[int, msgspec.Meta(ge=2048)] | None = None
    parallel: Annotated[int, msgspec.Meta(ge=1, le=16)] | None = None
    timeout_seconds: Annotated[float, msgspec.Meta(gt=0, le=86400)] = 600
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None

    def __post_init__(self) -> None:
        if self.provider not in PROVIDERS:
            raise ValueError(f"provider must be one of {', '.join(PROVIDERS)}")
        msgspec.structs.force_setattr(self, "name", self.name or self.traits.default_name)
        if not self.name:
            raise ValueError("give the model's name")
        if self.traits.program and self.key_command:
            raise ValueError(f"{self.traits.label} uses its own login, and takes no key")
        if self.provider == "openai" and not self.base_url:
            raise ValueError("give base_url, such as http://localhost:11434/v1 for Ollama")
        if self.provider in ("anthropic", "claude-code") and self.effort in ("none", "minimal"):
            raise ValueError("Anthropic's least effort is low")
        url = urlsplit(self.address)
        if url.username or url.query or url.port == 0 or not url.hostname:
            raise ValueError("base_url needs a host, and may hold no password or query")
        try:
            require_tls(url.scheme, url.hostname)
        except SourceError:
            raise ValueError("base_url must be https unless it is on this machine") from None

    @property
    def traits(self) -> ModelProvider:
        return PROVIDERS[self.provider]

    @property
    def address(self) -> str:
        return (self.base_url or self.traits.address).rstrip("/")

    @property
    def described(self) -> str:
        if self.traits.program:
            return f"{self.name} through {self.traits.label}"
        return f"{self.name} at {self.address}"

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            require_tls("http", self.host)
        except SourceError:
            return False
        return True

    @property
    def is_providers_own(self) -> bool:
        """Regional hosts, such as eu.api.openai.com, are the provider's too."""
        return f".{self.host}".endswith(f".{urlsplit(self.traits.address).hostname}")

    @property
    def is_azure(self) -> bool:
        return self.host.endswith(_AZURE_HOSTS)

    @property
    def reasoning_tokens(self) -> int:
        """Added to the cap on an answer, which reasoning counts against.

        Another server's context may be too small for it: there the owner's size holds.
        """
        if self.is_providers_own or self.is_azure:
            return _REASONING_TOKENS
        reasons = self.traits.always_reasons or self.effort not in (None, "none")
        return _REASONING_TOKENS if reasons and not self.context_tokens else 0

    @property
    def context(self) -> int:
        return self.context_tokens or self.traits.context_tokens

    @property
    def side_by_side(self) -> int:
        """A local server queues its requests, and the last in the queue would time out."""
        return self.parallel or (1 if self.is_local else 2 if self.traits.program else 4)

    @property
    def reader(self) -> str:
        """Under another of these, the same message is a new input."""
        return f"{self.name} {self.context}"


class DreamSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    at: str = "03:00"
    budget_tokens: Annotated[int, msgspec.Meta(ge=0)] = 200_000

    def __post_init__(self) -> None:
        try:
            time.fromisoformat(self.at)
        except ValueError:
            raise ValueError('write the time as at = "03:00"') from None


def chosen_model(config: Config) -> Model | None:
    return config.section("model", Model) if config.has("model") else None


def dream_settings(config: Config) -> DreamSettings:
    return config.section("dream", DreamSettings)
